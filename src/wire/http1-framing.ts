import { type Header, type HttpVersion, headerTokens, headerValues } from "../model/http.ts";

/** How a body's end is told: a byte count, chunks, or the connection closing (RFC 9112, section 6.3). */
export type Framing = number | "chunked" | "close";

export class Http1Error extends Error {
  override readonly name = "Http1Error";
}

/** Framing that two parsers could read differently is refused, since that is how requests get smuggled. */
export function requestFraming(version: HttpVersion, headers: readonly Header[]): Framing {
  const length = contentLength(headers);
  if (headerValues(headers, "transfer-encoding").length === 0) return length ?? 0;
  if (length !== undefined) throw new Http1Error("the request has both Content-Length and Transfer-Encoding");
  if (version === "1.0") throw new Http1Error("an HTTP/1.0 request has Transfer-Encoding");
  const codings = headerTokens(headers, "transfer-encoding");
  if (codings.length === 0 || codings.indexOf("chunked") !== codings.length - 1) {
    throw new Http1Error("the request's Transfer-Encoding doesn't end with a single chunked");
  }
  return "chunked";
}

export function responseFraming(method: string, status: number, headers: readonly Header[]): Framing {
  if (method === "HEAD" || status < 200 || status === 204 || status === 304) return 0;
  if (method === "CONNECT" && status < 300) return 0;
  const codings = headerTokens(headers, "transfer-encoding").filter((coding) => coding !== "identity");
  if (codings.length > 0) return codings.at(-1) === "chunked" ? "chunked" : "close";
  return contentLength(headers) ?? "close";
}

export function keepsAlive(version: HttpVersion, headers: readonly Header[]): boolean {
  const options = headerTokens(headers, "connection");
  return !options.includes("close") && (version !== "1.0" || options.includes("keep-alive"));
}

function contentLength(headers: readonly Header[]): number | undefined {
  const written = headerValues(headers, "content-length");
  if (written.length === 0) return undefined;
  const values = written.flatMap((value) => value.split(",")).map((value) => value.trim());
  if (values.some((value) => !/^\d{1,15}$/.test(value) || Number(value) !== Number(values[0]))) {
    throw new Http1Error(`Content-Length isn't one whole number: ${written.join(", ").slice(0, 60)}`);
  }
  return Number(values[0]);
}
