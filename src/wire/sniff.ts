import { decodeLatin1 } from "../model/bytes.ts";
import { type ClientHello, parseClientHello } from "./client-hello.ts";
import { MAX_HEAD_BYTES } from "./http1-parser.ts";

export type Opening =
  | { readonly protocol: "tls"; readonly hello: ClientHello }
  | { readonly protocol: "http1" | "http2" | "connect" | "other" };

const REQUEST_LINE = /^[A-Za-z_-]{1,24} (?:[/*]|https?:\/\/)[^ \r\n]* HTTP\/1\.\d\r?\n$/;
const REQUEST_LINE_START = /^(?:[A-Z_-]{1,24} ?|[A-Z_-]{1,24} [/*h][^ \r\n]*(?: [HTP/1.\d]{0,8}\r?)?)$/;

/** Tells a protocol from a client's first bytes. Undefined while more are needed. */
export function sniff(bytes: Uint8Array): Opening | undefined {
  const hello = parseClientHello(bytes);
  if (hello === "incomplete") return undefined;
  if (hello) return { protocol: "tls", hello };
  const line = decodeLatin1(bytes.subarray(0, bytes.indexOf(10) + 1 || MAX_HEAD_BYTES));
  if (line === "PRI * HTTP/2.0\r\n") return { protocol: "http2" };
  if (/^CONNECT \S+:\d+ HTTP\/1\.\d\r?\n$/.test(line)) return { protocol: "connect" };
  if (REQUEST_LINE.test(line)) return { protocol: "http1" };
  return bytes.length < MAX_HEAD_BYTES && REQUEST_LINE_START.test(line) ? undefined : { protocol: "other" };
}
