import { decodeBase64, decodeUtf8 } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { type Header, headerValue } from "../model/http.ts";
import { bodyPieces, type HttpCall, readWhole, type StoredBytes, sizeOf } from "../model/run.ts";
import { awsMessages } from "../wire/aws-event-stream.ts";
import { decodeContent } from "../wire/content-encoding.ts";
import { serverSentData } from "../wire/server-sent-events.ts";
import { type Fields, parseObjects } from "./fields.ts";

/** As stored and as decompressed. */
const MAX_BODY_BYTES = 64 * 1024 * 1024;
const NEVER_JSON = /^(?:image|audio|video|multipart)\/|grpc|protobuf/i;
const SNIFFED_BYTES = 256;

export interface Body {
  readonly pieces: readonly StoredBytes[];
  readonly headers: readonly Header[];
}

export interface Payloads {
  /** One for a whole answer, or one for each event of a stream. */
  readonly objects: readonly Fields[];
  readonly streamed: boolean;
  /** The body, unless it is a stream of events. */
  readonly text: string;
}

export function responseBody(call: HttpCall): Body {
  return { pieces: bodyPieces(call, "response"), headers: call.response?.headers ?? [] };
}

/** The framing is told from the bytes, since gateways mislabel streams. Throws only past a limit. */
export function readPayloads(body: Body, codecs: Codecs): Payloads {
  if (isNeverJson(body)) return { objects: [], streamed: false, text: "" };
  const bytes = plainBytes(body, codecs);
  // An AWS message starts with its length, which is under 2²⁴.
  if (bytes[0] === 0) return { objects: awsPayloads(bytes), streamed: true, text: "" };
  const text = decodeUtf8(bytes);
  if (/^\s*(?:data|event|id|retry)?:/.test(text)) {
    return { objects: serverSentData(text).flatMap(parseObjects), streamed: true, text: "" };
  }
  const objects = /^\s*[[{]/.test(text) ? parseObjects(text) : [];
  const isLines = /ndjson|jsonl/i.test(headerValue(body.headers, "content-type") ?? "");
  return { objects, streamed: isLines || objects.length > 1 || /^\s*\[/.test(text), text };
}

export function isNeverJson({ headers }: Body): boolean {
  return NEVER_JSON.test(headerValue(headers, "content-type") ?? "");
}

export function mayStartObject(bytes: Uint8Array): boolean {
  return /^\s*(?:\{|$)/.test(decodeUtf8(bytes.subarray(0, SNIFFED_BYTES)));
}

/** Undefined if reading would go past a limit. */
export function withinLimits<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof CodeInstancesError && error.code === "limit") return undefined;
    throw error;
  }
}

/** Throws only past a limit. */
export function plainBytes(body: Body, codecs: Codecs): Uint8Array {
  if (sizeOf(body.pieces) > MAX_BODY_BYTES)
    throw new CodeInstancesError("limit", `a body is larger than ${MAX_BODY_BYTES} bytes`);
  const bytes = readWhole(body.pieces);
  const limited: Codecs = {
    ...codecs,
    decompress: (compression, input, options) =>
      codecs.decompress(compression, input, { ...options, maxSize: MAX_BODY_BYTES }),
  };
  return decodeContent(bytes, body.headers, limited) ?? bytes;
}

/** Each event under its name, as AWS's SDKs give it. */
function awsPayloads(bytes: Uint8Array): Fields[] {
  return awsMessages(bytes).flatMap(({ headers, payload }): Fields[] => {
    const [fields = {}] = parseObjects(decodeUtf8(payload));
    const name = headers.get(":event-type");
    if (name === "chunk") return wrappedPayloads(fields.bytes);
    if (name !== undefined) return [{ [name]: fields }];
    const type = headers.get(":exception-type") ?? headers.get(":error-code");
    if (type === undefined) return [];
    return [{ error: { type, message: fields.message ?? fields.Message ?? headers.get(":error-message") } }];
  });
}

/** Bedrock's InvokeModel wraps the events of the model's own API. */
function wrappedPayloads(base64: unknown): Fields[] {
  const isBase64 = typeof base64 === "string" && base64.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(base64);
  return isBase64 ? parseObjects(decodeUtf8(decodeBase64(base64))) : [];
}
