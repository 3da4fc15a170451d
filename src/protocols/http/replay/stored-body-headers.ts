import type { Header } from "../../../model/http.ts";
import type { HttpCall } from "../../../model/run.ts";

/** Clients check these against the body. */
const DIGEST =
  /^(?:content-md5|(?:content-|repr-)?digest|x-amz-(?:checksum-.*|crc32)|x-goog-(?:hash|stored-content-length)|x-ms-(?:blob-)?content-(?:md5|crc64))$/i;

/** A response's headers or trailers, made true of a body that redaction has changed. */
export function headersForStoredBody(call: HttpCall, headers: readonly Header[]): readonly Header[] {
  const last = call.failure ?? call.events.findLast((event) => event.kind === "end" && event.side === "response");
  const growth = last && "growth" in last ? last.growth : undefined;
  if (growth === undefined) return headers;
  return headers
    .filter(([name]) => !DIGEST.test(name))
    .map(([name, value]) => [
      name,
      name.toLowerCase() === "content-length" ? String(Number.parseInt(value, 10) + growth) : value,
    ]);
}
