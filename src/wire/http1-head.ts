import type { Header, HttpVersion, RequestHead, ResponseHead } from "../model/http.ts";
import { Http1Error } from "./http1-framing.ts";

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** The result's `url` is the request target as written. */
export function parseRequestHead(lines: readonly string[]): RequestHead {
  const [, method = "", url = "", version] = /^([^ ]+) ([^ \r\0]+) HTTP\/(1\.\d)$/.exec(lines[0] ?? "") ?? [];
  if (!TOKEN.test(method)) throw new Http1Error(`not an HTTP request line: ${excerpt(lines[0])}`);
  const headers = parseFields(lines.slice(1));
  for (const [name, value] of headers) {
    if (!TOKEN.test(name) || /[\r\0]/.test(value))
      throw new Http1Error(`not a valid header: ${excerpt(name || value)}`);
  }
  return { method, url, version: versionOf(version), headers };
}

/** Looser than for requests: what a server gets away with is for the program to judge. */
export function parseResponseHead(lines: readonly string[]): ResponseHead {
  const match = /^HTTP\/(1\.\d) +([1-9]\d\d)(?: (.*))?$/s.exec(lines[0] ?? "");
  if (!match) throw new Http1Error(`not an HTTP status line: ${excerpt(lines[0])}`);
  const [, version, status, reason = ""] = match;
  return { status: Number(status), reason, version: versionOf(version), headers: parseFields(lines.slice(1)) };
}

/** A line that is no field is kept whole, under an empty name. */
export function parseFields(lines: readonly string[]): Header[] {
  const fields: [string, string][] = [];
  for (const line of lines) {
    const previous = fields.at(-1);
    if (previous && isBlank(line, 0)) {
      previous[1] = trimBlanks(`${previous[1]} ${trimBlanks(line)}`);
      continue;
    }
    const colon = line.indexOf(":");
    fields.push(colon < 1 ? ["", line] : [line.slice(0, colon), trimBlanks(line.slice(colon + 1))]);
  }
  return fields;
}

/** `trim` would also take U+00A0, which here is one byte of a longer character. */
function trimBlanks(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && isBlank(text, start)) start++;
  while (end > start && isBlank(text, end - 1)) end--;
  return text.slice(start, end);
}

function isBlank(text: string, index: number): boolean {
  return text[index] === " " || text[index] === "\t";
}

function versionOf(digits: string | undefined): HttpVersion {
  return digits === "1.0" ? "1.0" : "1.1";
}

function excerpt(text = ""): string {
  return JSON.stringify(text.slice(0, 60));
}
