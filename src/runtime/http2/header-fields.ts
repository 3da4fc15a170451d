import type { IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http2";
import { type Header, headerTokens, withoutHeaders } from "../../model/http.ts";
import { errorCode } from "../error-code.ts";

const CONNECTION_HEADERS = [
  "connection",
  "http2-settings",
  "keep-alive",
  "proxy-connection",
  "transfer-encoding",
  "upgrade",
];

/** The headers of a block, without its pseudo-headers. Only `raw` has their order and repeats. */
export function receivedHeaders(fields: IncomingHttpHeaders, raw?: readonly string[]): Header[] {
  const flat =
    raw ?? Object.entries(fields).flatMap(([name, value]) => [value ?? []].flat().flatMap((one) => [name, one]));
  const headers: Header[] = [];
  for (let index = 0; index < flat.length; index += 2) {
    const name = String(flat[index]);
    if (!name.startsWith(":")) headers.push([name, String(flat[index + 1])]);
  }
  return headers;
}

/** Calls `send` with the headers as node:http2 takes them. It refuses to repeat some, which then go as one list. */
export function sendHeaders<T>(headers: readonly Header[], send: (fields: OutgoingHttpHeaders) => T): T {
  const allowed = withoutHeaders(headers, ...CONNECTION_HEADERS, ...headerTokens(headers, "connection"));
  const groups = new Map<string, string[]>();
  for (const [written, value] of allowed) {
    const name = written.toLowerCase();
    if (name === "te" && value !== "trailers") continue;
    if (!groups.get(name)?.push(value)) groups.set(name, [value]);
  }
  const fields = (joins: (name: string) => boolean): OutgoingHttpHeaders =>
    Object.fromEntries(
      [...groups].map(([name, values]) => [name, values.length === 1 || joins(name) ? values.join(", ") : values]),
    );
  try {
    return send(fields(() => false));
  } catch (error) {
    if (errorCode(error) !== "ERR_HTTP2_HEADER_SINGLE_VALUE") throw error;
    return send(fields((name) => !name.endsWith("cookie")));
  }
}
