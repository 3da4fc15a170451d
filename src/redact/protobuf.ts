import { concatBytes, viewOf } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import { type Header, headerValue } from "../model/http.ts";
import { decodeContent } from "../wire/content-encoding.ts";

/** `counts` is false for bytes that it has seen as part of a whole. */
type Redact = (bytes: Uint8Array, counts: boolean) => Uint8Array;

const GRPC_PREFIX = 5;
const DEEPEST = 32;
const FIXED_SIZES: Readonly<Record<number, number>> = { 1: 8, 5: 4 };

/** Bodies that hold their own lengths. */
export function framingOf(headers: readonly Header[]): "grpc" | "protobuf" | undefined {
  const type = headerValue(headers, "content-type") ?? "";
  if (/^application\/(?:grpc(?!-web-text)|connect\+)/i.test(type)) return "grpc";
  return /^application\/(?:x-)?proto(?:buf)?\b/i.test(type) ? "protobuf" : undefined;
}

/** Redacts whole messages and corrects their lengths. `redact` must return its argument when that is clean. */
export function redactFramed(
  bytes: Uint8Array,
  headers: readonly Header[],
  codecs: Codecs,
  redact: Redact,
): Uint8Array {
  if (framingOf(headers) !== "grpc") return redactMessage(bytes, redact, 0);
  const encoding: Header = ["content-encoding", headerValue(headers, "grpc-encoding") ?? "identity"];
  const parts: Uint8Array[] = [];
  let [position, copied] = [0, 0];
  while (position + GRPC_PREFIX <= bytes.length) {
    const [start, flags] = [position, bytes[position] ?? 0];
    position += GRPC_PREFIX + viewOf(bytes).getUint32(start + 1);
    const sent = bytes.subarray(start + GRPC_PREFIX, position);
    const message = (flags & 1 ? decodeContent(sent, [encoding], codecs) : undefined) ?? sent;
    const redacted = redactMessage(message, redact, 0);
    if (redacted === message) continue;
    const prefix = Uint8Array.of(flags & ~1, 0, 0, 0, 0);
    viewOf(prefix).setUint32(1, redacted.length + Math.max(0, position - bytes.length));
    parts.push(bytes.subarray(copied, start), prefix, redacted);
    copied = position;
  }
  return copied === 0 ? bytes : concatBytes([...parts, bytes.subarray(copied)]);
}

/** Without a schema, a value is taken for a message if it parses as one and that gets every secret out. */
function redactMessage(bytes: Uint8Array, redact: Redact, depth: number): Uint8Array {
  const asText = redact(bytes, depth === 0);
  if (asText === bytes || depth === DEEPEST) return asText;
  const parts: Uint8Array[] = [];
  let [position, copied] = [0, 0];
  const varint = (): number => {
    for (let value = 0, scale = 1; position < bytes.length; scale *= 128) {
      const byte = bytes[position++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    return Number.NaN;
  };
  while (position < bytes.length) {
    const type = varint() % 8;
    const lengthAt = position;
    const size = type === 0 ? varint() * 0 : type === 2 ? varint() : (FIXED_SIZES[type] ?? Number.NaN);
    if (!(position + size <= bytes.length)) return asText;
    const value = bytes.subarray(position, position + size);
    position += size;
    const redacted = type === 2 ? redactMessage(value, redact, depth + 1) : value;
    if (redacted === value) continue;
    parts.push(bytes.subarray(copied, lengthAt), encodeVarint(redacted.length), redacted);
    copied = position;
  }
  const asMessage = concatBytes([...parts, bytes.subarray(copied)]);
  return redact(asMessage, false) === asMessage ? asMessage : asText;
}

function encodeVarint(value: number): Uint8Array {
  return value < 128 ? Uint8Array.of(value) : Uint8Array.of((value & 127) | 128, ...encodeVarint(value >>> 7));
}

/** Follows a gRPC body piece by piece, telling where the last whole message in each piece ends, or 0. */
export function grpcBoundaries(): (bytes: Uint8Array) => number {
  const prefix = new Uint8Array(GRPC_PREFIX);
  let [filled, missing] = [0, 0];
  return (bytes) => {
    let boundary = 0;
    for (let position = 0; position < bytes.length; ) {
      if (filled < GRPC_PREFIX) {
        prefix[filled++] = bytes[position++] ?? 0;
        missing = viewOf(prefix).getUint32(1);
      } else {
        const taken = Math.min(missing, bytes.length - position);
        position += taken;
        missing -= taken;
      }
      if (filled === GRPC_PREFIX && missing === 0) [boundary, filled] = [position, 0];
    }
    return boundary;
  };
}
