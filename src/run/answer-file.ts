import { decodeLatin1, encodeUtf8 } from "../model/bytes.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { GivenAnswer } from "../model/exchange.ts";
import type { Files } from "../model/files.ts";
import { type Header, headerValue } from "../model/http.ts";
import { byPlainName, type Member, readTypedObject } from "./typed-json.ts";

const KEYS = ["status", "headers", "body", "error"];

export function readAnswer(files: Files, path: string): GivenAnswer {
  return checkedAnswer(readTypedObject(files, path), path);
}

/** From an object with the members that a file would have. */
export function answerOf(given: object): GivenAnswer {
  const defined = Object.entries(given).filter(([, value]) => value !== undefined);
  return checkedAnswer(
    defined.map(([name, value]) => ({ name, value, source: JSON.stringify(value) })),
    "answer",
  );
}

function checkedAnswer(written: readonly Member[], path: string): GivenAnswer {
  const members = byPlainName(written, path);
  const wrong = (problem: string): CodeInstancesError => new CodeInstancesError("usage", `${path}: ${problem}`);
  for (const [key, { name }] of members)
    if (!KEYS.includes(key)) throw wrong(`unknown key "${name}"; the keys are ${KEYS.join(", ")}`);
  const [status, headers, body, error] = KEYS.map((key) => members.get(key));
  if (error) {
    if (members.size > 1)
      throw wrong('"error" breaks the connection, so it stands alone; an error response goes in "body"');
    if (typeof error.value !== "string")
      throw wrong('"error" must be text; an error response needs "status" and "body"');
    return { error: error.value };
  }
  if (!status && !body) throw wrong('an answer needs "status", "body" or "error"');
  const code = status ? String(status.value).trim() : "200";
  if (!/^[2-5]\d\d$/.test(code) || Array.isArray(status?.value))
    throw wrong(`"status" must be from 200 to 599, not ${status?.source}`);
  const given = headersOf(headers?.value ?? {});
  if (!given) throw wrong('"headers" must be an object of header names and text');
  const text = textOf(body);
  const type = isJson(text) ? "application/json" : "text/plain; charset=utf-8";
  const typed: Header[] = headerValue(given, "content-type") ? given : [...given, ["content-type", type]];
  return { status: Number(code), headers: typed, body: encodeUtf8(text) };
}

/** Text is sent as it is. Any other value is sent as JSON, as it was written if that is strict JSON. */
function textOf(body: Member | undefined): string {
  if (!body || body.value === null) return "";
  if (typeof body.value === "string") return body.value;
  return isJson(body.source) ? body.source.replace(/("(?:[^"\\]|\\.)*")|\s+/g, "$1") : JSON.stringify(body.value);
}

function headersOf(value: unknown): Header[] | undefined {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  const pairs = Object.entries(value).flatMap(([name, values]) =>
    [values].flat().map((one: unknown) => [name, one] as const),
  );
  const isValid = ([name, one]: readonly [string, unknown]): boolean =>
    /^[\w.-]+$/.test(name) && ["string", "number"].includes(typeof one);
  return pairs.every(isValid) ? pairs.map(([name, one]) => [name, decodeLatin1(encodeUtf8(String(one)))]) : undefined;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
