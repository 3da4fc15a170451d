import { decodeUtf8, viewOf } from "../model/bytes.ts";

export interface AwsMessage {
  /** Only those whose values are strings. */
  readonly headers: ReadonlyMap<string, string>;
  readonly payload: Uint8Array;
}

/** The message's length, the headers' length and a checksum. */
const PRELUDE = 12;
const CHECKSUM = 4;
/** The size of a header's value, by its type: true, false, four integers, bytes, string, timestamp, UUID. */
const VALUE_SIZES = [0, 0, 1, 2, 4, 8, "prefixed", "prefixed", 8, 16] as const;
const STRING = 7;

/** The messages up to the first that is cut short or malformed. Checksums are the program's to check. */
export function awsMessages(bytes: Uint8Array): AwsMessage[] {
  const view = viewOf(bytes);
  const messages: AwsMessage[] = [];
  for (let start = 0; start + PRELUDE <= bytes.length; ) {
    const end = start + view.getUint32(start);
    const headersEnd = start + PRELUDE + view.getUint32(start + 4);
    if (end > bytes.length || headersEnd > end - CHECKSUM) break;
    const headers = readHeaders(bytes.subarray(start + PRELUDE, headersEnd));
    if (!headers) break;
    messages.push({ headers, payload: bytes.subarray(headersEnd, end - CHECKSUM) });
    start = end;
  }
  return messages;
}

function readHeaders(bytes: Uint8Array): Map<string, string> | undefined {
  const headers = new Map<string, string>();
  for (let start = 0; start < bytes.length; ) {
    const typeAt = start + 1 + (bytes[start] ?? 0);
    const size = VALUE_SIZES[bytes[typeAt] ?? -1];
    if (size === undefined) return undefined;
    const valueAt = typeAt + (size === "prefixed" ? 3 : 1);
    if (valueAt > bytes.length) return undefined;
    const end = valueAt + (size === "prefixed" ? viewOf(bytes).getUint16(typeAt + 1) : size);
    if (end > bytes.length) return undefined;
    if (bytes[typeAt] === STRING) {
      headers.set(decodeUtf8(bytes.subarray(start + 1, typeAt)), decodeUtf8(bytes.subarray(valueAt, end)));
    }
    start = end;
  }
  return headers;
}
