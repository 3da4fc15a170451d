import { decodeLatin1 } from "../../../model/bytes.ts";
import { MAX_HEAD_BYTES } from "../../../wire/http1-parser.ts";
import type { WireFormat } from "../../wire-format.ts";
import { serveHttp1 } from "./http1-server.ts";
import { serveHttp2 } from "./http2-server.ts";

const HTTP2_PREFACE = "PRI * HTTP/2.0\r\n";
const SETTINGS_FRAME = 4;
const REQUEST_LINE = /^[A-Za-z_-]{1,24} (?:[/*]|https?:\/\/)[^ \r\n]* HTTP\/1\.\d\r?\n$/;
const REQUEST_LINE_START = /^(?:[A-Z_-]{1,24} ?|[A-Z_-]{1,24} [/*h][^ \r\n]*(?: [HTP/1.\d]{0,8}\r?)?)$/;

export const http1: WireFormat = {
  name: "http1",
  alpn: "http/1.1",
  usesProxies: true,
  recognizes(bytes) {
    const line = firstLine(bytes);
    if (REQUEST_LINE.test(line)) return true;
    return bytes.length < MAX_HEAD_BYTES && REQUEST_LINE_START.test(line) ? undefined : false;
  },
  serve: serveHttp1,
};

export const http2: WireFormat = {
  name: "http2",
  alpn: "h2",
  usesProxies: true,
  recognizes(bytes) {
    const start = decodeLatin1(bytes.subarray(0, HTTP2_PREFACE.length));
    return start === HTTP2_PREFACE || (HTTP2_PREFACE.startsWith(start) ? undefined : false);
  },
  isGreeting: (bytes) => bytes[0] === 0 && bytes[3] === SETTINGS_FRAME,
  serve: serveHttp2,
};

/** With its line end, if that has come. */
export function firstLine(bytes: Uint8Array): string {
  return decodeLatin1(bytes.subarray(0, bytes.indexOf(10) + 1 || MAX_HEAD_BYTES));
}
