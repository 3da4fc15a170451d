import { decodeBody } from "../../match/decode-body.ts";
import { tidyUrl } from "../../match/url-prefix.ts";
import { decodeUtf8, NO_BYTES } from "../../model/bytes.ts";
import { headerValue } from "../../model/http.ts";
import type { RecordedCallName } from "../../model/report.ts";
import { type HttpCall, requestPieces } from "../../model/run.ts";
import type { Description } from "../protocol.ts";

const READS = ["GET", "HEAD"];
const WRITES = ["POST", "PUT", "PATCH", "DELETE"];

export const description: Description<HttpCall> = {
  name: ({ request: { method, url } }) => ({ method, url }),
  result: ({ response }) => response && { status: response.status, isError: response.status >= 400 },
  version: (call, side) => call[side]?.version,
  firstLine: ({ request, response }, side) =>
    side === "response" && response
      ? `HTTP/${response.version} ${response.status} ${response.reason}`
      : `${request.method} ${request.url} HTTP/${request.version}`,
  decoder(call, side, codecs) {
    const headers = call[side]?.headers ?? [];
    if (headerValue(headers, "content-encoding") === undefined) return undefined;
    return (bytes) => decodeBody(bytes, headers, codecs);
  },
  isWrite: (call) => WRITES.includes(call.request.method) && !isRpcChatter(call),
  download: ({ request: { method, url }, response }) =>
    READS.includes(method) && response && response.status >= 200 && response.status < 400 ? tidyUrl(url) : undefined,
  spanAttributes: ({ request, response }) => ({
    "http.request.method": request.method,
    "http.response.status_code": response?.status,
    "url.full": request.url,
    "network.protocol.version": request.version,
  }),
};

export function httpCallName(call: HttpCall): RecordedCallName {
  return { seq: call.seq, ...description.name(call) };
}

/** MCP's handshakes and listings are POSTs that write nothing. */
function isRpcChatter(call: HttpCall): boolean {
  const [first] = requestPieces(call);
  return /"method"\s*:\s*"(?:initialize|ping|notifications\/\w+|\w+\/list)"/.test(
    decodeUtf8(first && first.size < 4096 ? first.read() : NO_BYTES),
  );
}
