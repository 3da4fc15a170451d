import { NO_BYTES } from "../model/bytes.ts";
import type { Header } from "../model/http.ts";
import { contentEncodings, decodeContent } from "../wire/content-encoding.ts";
import type { BodyFilter, OnUnchecked, Piece } from "./body-filter.ts";
import { framingOf, grpcBoundaries } from "./protobuf.ts";
import type { Direction, Redactor } from "./redactor.ts";
import { encodeStored } from "./stored-encoding.ts";
import { TextFilter } from "./text-filter.ts";
import { bytesOf, inOnePiece, type Rewrite, WholeFilter } from "./whole-filter.ts";

export interface Body {
  readonly redactor: Redactor;
  readonly headers: readonly Header[];
  readonly direction: Direction;
  readonly onUnchecked: OnUnchecked;
}

/** Telling what each compressed chunk held means decoding the body up to it. This bounds the bytes decoded for that. */
const MOST_DECODING = 64 * 1024 * 1024;

/** The filter for a body that starts with these bytes. */
export function filterFor<P extends Piece>(body: Body, start: Uint8Array): BodyFilter<P> {
  const { redactor, headers, direction, onUnchecked } = body;
  if (contentEncodings(headers).length > 0) return new WholeFilter(compressedRewrite<P>(body), onUnchecked);
  const framing = framingOf(headers);
  if (!framing) return new TextFilter(redactor.rules(headers, direction, start), onUnchecked, redactor.tally);
  return new WholeFilter<P>(
    (pieces) => rewriteWhole(body, pieces),
    onUnchecked,
    framing === "grpc" ? grpcBoundaries() : undefined,
  );
}

function rewriteWhole<P extends Piece>({ redactor, headers, direction }: Body, pieces: readonly P[]): P[] | undefined {
  const bytes = bytesOf(pieces);
  const redacted = redactor.body(bytes, headers, direction);
  return redacted === bytes ? undefined : inOnePiece(pieces, redacted);
}

function compressedRewrite<P extends Piece>(body: Body): Rewrite<P> {
  const { redactor, headers, direction, onUnchecked } = body;
  return (pieces, whole) => {
    const decoded = decodeContent(bytesOf(pieces), headers, redactor.codecs);
    if (!decoded) {
      onUnchecked("is in a content encoding that can't be read, so it was checked for secrets only as it stands");
      return rewriteWhole(body, pieces);
    }
    const redacted = redactor.body(decoded, headers, direction);
    if (redacted === decoded) return undefined;
    const keepsChunks = !framingOf(headers) && pieces.length * decoded.length <= MOST_DECODING;
    const plain = keepsChunks ? redactChunks(body, pieces, decoded) : inOnePiece(pieces, redacted);
    const encoded = contentEncodings(headers).reduce(
      (parts, encoding) => encodeStored(parts, encoding, whole),
      plain.map(({ bytes }) => bytes),
    );
    return plain.map((piece, index) => ({ ...piece, bytes: encoded[index] ?? NO_BYTES }));
  };
}

function redactChunks<P extends Piece>(
  { redactor, headers, direction, onUnchecked }: Body,
  pieces: readonly P[],
  decoded: Uint8Array,
): P[] {
  const filter = new TextFilter<P>(redactor.rules(headers, direction, decoded), onUnchecked);
  const encoded = bytesOf(pieces);
  let [read, position] = [0, 0];
  const plain = pieces.flatMap((piece) => {
    const start = position;
    read += piece.bytes.length;
    const soFar =
      read === encoded.length ? decoded : decodeContent(encoded.subarray(0, read), headers, redactor.codecs);
    position = Math.max(start, soFar?.length ?? 0);
    return filter.push({ ...piece, bytes: decoded.subarray(start, position), rest: undefined });
  });
  return [...plain, ...filter.end()];
}
