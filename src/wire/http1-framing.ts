import { type Header, type HttpVersion, headerItems, headerTokens, headerValues } from "../model/http.ts";

/** How a body's end is told: a byte count, chunks, or the connection closing (RFC 9112, section 6.3). */
export type Framing = number | "chunked" | "close";

export class Http1Error extends Error {
  override readonly name = "Http1Error";
}

/** Only space and tab are blank here. `trim` would take more than a server does. */
const LENGTH = /^[ \t]*\d{1,15}[ \t]*$/;
const CODINGS = /^(?:[\w \t,;=.-]*,[ \t]*)?chunked$/i;

/** Framing that two parsers could read differently is refused, since that is how requests get smuggled. */
export function requestFraming(version: HttpVersion, headers: readonly Header[]): Framing {
  const lengths = headerItems(headers, "content-length");
  const length = Number(lengths[0] ?? 0);
  if (lengths.some((written) => !LENGTH.test(written) || Number(written) !== length)) {
    throw new Http1Error(`Content-Length isn't one whole number: ${JSON.stringify(lengths.join().slice(0, 60))}`);
  }
  const codings = headerValues(headers, "transfer-encoding");
  if (codings.length === 0) return length;
  if (lengths.length > 0) throw new Http1Error("the request has both Content-Length and Transfer-Encoding");
  if (version === "1.0") throw new Http1Error("an HTTP/1.0 request has Transfer-Encoding");
  const list = codings.join();
  if (!CODINGS.test(list) || /chunked./i.test(list)) {
    throw new Http1Error("the request's Transfer-Encoding doesn't end with a single chunked");
  }
  return "chunked";
}

/** A bad length is for the program to judge. One that puts up with it takes the first, or reads to the end. */
export function responseFraming(method: string, status: number, headers: readonly Header[]): Framing {
  if (method === "HEAD" || status < 200 || status === 204 || status === 304) return 0;
  if (method === "CONNECT" && status < 300) return 0;
  const codings = headerTokens(headers, "transfer-encoding").filter((coding) => coding !== "identity");
  if (codings.length > 0) return codings.at(-1) === "chunked" ? "chunked" : "close";
  const [length = ""] = headerItems(headers, "content-length");
  return LENGTH.test(length) ? Number(length) : "close";
}

export function keepsAlive(version: HttpVersion, headers: readonly Header[]): boolean {
  const options = headerTokens(headers, "connection");
  return !options.includes("close") && (version !== "1.0" || options.includes("keep-alive"));
}
