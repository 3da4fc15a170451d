import { encodeBase64, textOf } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import type { Side } from "../../model/events.ts";
import { type Header, headerValue } from "../../model/http.ts";
import { bodyPieces, type Call, readWhole, requestPieces, type StoredBytes, sizeOf } from "../../model/run.ts";
import { contentEncodings, decodeContent } from "../../wire/content-encoding.ts";
import { foreignCharset } from "./charset.ts";

/** Past this, an entry could outgrow the longest string that a runtime allows. */
const MAX_BODY_MIB = 64;

export interface HarContent {
  readonly size: number;
  readonly compression?: number;
  readonly mimeType: string;
  readonly text?: string;
  readonly encoding?: "base64";
  readonly comment?: string;
  /** Under a content encoding, whether it was undone. */
  readonly _decoded?: boolean;
}

export function exportBody(
  call: Call,
  side: Side,
  codecs: Codecs,
  onWarning: (message: string) => void,
): { bodySize: number; content: HarContent } {
  const headers = call[side]?.headers ?? [];
  const pieces = side === "request" ? requestPieces(call) : bodyPieces(call, side);
  const [bodySize, mimeType] = [sizeOf(pieces), headerValue(headers, "content-type") ?? ""];
  const body = readWithinLimit(pieces, headers, codecs);
  if (!body) {
    const comment = `larger than ${MAX_BODY_MIB} MiB, and left out`;
    onWarning(`the ${side} body of call ${call.seq} is ${comment}`);
    return { bodySize, content: { size: bodySize, mimeType, comment } };
  }
  const { bytes, decoded } = body;
  const text = textOf(bytes);
  const spelled =
    text === undefined || foreignCharset(text, headers)
      ? { text: encodeBase64(bytes), encoding: "base64" as const }
      : { text };
  const encoded = contentEncodings(headers).length > 0 && { compression: bytes.length - bodySize, _decoded: decoded };
  return { bodySize, content: { size: bytes.length, mimeType, ...spelled, ...encoded } };
}

function readWithinLimit(
  pieces: readonly StoredBytes[],
  headers: readonly Header[],
  codecs: Codecs,
): { bytes: Uint8Array; decoded: boolean } | undefined {
  const limit = MAX_BODY_MIB * 2 ** 20;
  if (sizeOf(pieces) > limit) return undefined;
  try {
    const travelled = readWhole(pieces);
    const decoded = decodeContent(travelled, headers, codecs);
    const bytes = decoded ?? travelled;
    return bytes.length > limit ? undefined : { bytes, decoded: decoded !== undefined };
  } catch (error) {
    if (error instanceof CodeInstancesError && error.code === "limit") return undefined;
    throw error;
  }
}
