import type { Header, HttpVersion, RequestHead, ResponseHead } from "../model/http.ts";
import { Http1Error } from "./http1-framing.ts";

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

export type RequestLine = Omit<RequestHead, "headers">;
export type StatusLine = Omit<ResponseHead, "headers">;

/** The result's `url` is the request target as written. */
export function parseRequestLine(line: string): RequestLine {
  const [, method = "", url = "", version] = /^([^ ]+) ([^ \r\0]+) HTTP\/(1\.\d)$/.exec(line) ?? [];
  if (!TOKEN.test(method)) throw new Http1Error(`not an HTTP request line: ${excerpt(line)}`);
  return { method, url, version: versionOf(version) };
}

export function parseStatusLine(line: string): StatusLine {
  const match = /^HTTP\/(1\.\d) +([1-9]\d\d)(?: (.*))?$/s.exec(line);
  if (!match) throw new Http1Error(`not an HTTP status line: ${excerpt(line)}`);
  const [, version, status, reason = ""] = match;
  return { status: Number(status), reason, version: versionOf(version) };
}

/** Headers or trailers. A refusal quotes no value, which may be a credential. */
export function parseRequestFields(lines: readonly string[]): Header[] {
  let hosts = 0;
  return lines.map((line) => {
    if (isBlank(line, 0)) throw new Http1Error("a header is folded over several lines");
    const field = parseField(line);
    const [name, value] = field;
    if (name === "") throw new Http1Error("not a valid header: a line has no name and colon");
    if (!TOKEN.test(name) || /[\r\0]/.test(value)) throw new Http1Error(`not a valid header: ${excerpt(name)}`);
    if (name.length === 4 && name.toLowerCase() === "host" && ++hosts > 1) {
      throw new Http1Error("the request has more than one Host header");
    }
    return field;
  });
}

/** Looser than for requests: what a server gets away with is for the program to judge. */
export function parseResponseFields(lines: readonly string[]): Header[] {
  const fields: [string, string][] = [];
  for (const line of lines) {
    const previous = fields.at(-1);
    if (previous && isBlank(line, 0)) {
      const folded = trimBlanks(line);
      previous[1] += previous[1] && folded ? ` ${folded}` : folded;
    } else fields.push(parseField(line));
  }
  return fields;
}

/** A line that is no field is kept whole, under an empty name. */
function parseField(line: string): [name: string, value: string] {
  const colon = line.indexOf(":");
  return colon < 1 ? ["", line] : [line.slice(0, colon), trimBlanks(line.slice(colon + 1))];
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

function excerpt(text: string): string {
  return JSON.stringify(text.slice(0, 60));
}
