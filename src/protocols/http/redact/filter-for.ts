import { concatBytes, NO_BYTES } from "../../../model/bytes.ts";
import { type Header, headerValue } from "../../../model/http.ts";
import type { BodyFilter, OnUnchecked, Piece } from "../../../redact/body-filter.ts";
import { framingOf, grpcBoundaries } from "../../../redact/protobuf.ts";
import type { Direction, Redactor } from "../../../redact/redactor.ts";
import { encodeStored } from "../../../redact/stored-encoding.ts";
import { TextFilter } from "../../../redact/text-filter.ts";
import { bytesOf, inOnePiece, type Rewrite, WholeFilter } from "../../../redact/whole-filter.ts";
import { contentEncodings, decodeContent } from "../../../wire/content-encoding.ts";
import { type CleanStart, FlushPoints, type FlushSettings } from "./flush-points.ts";

export interface Body {
  readonly redactor: Redactor;
  readonly headers: readonly Header[];
  readonly direction: Direction;
  readonly onUnchecked: OnUnchecked;
}

/** Telling what each compressed chunk held means decoding the body up to it. This bounds the bytes decoded for that. */
const MOST_DECODING = 64 * 1024 * 1024;
const NO_START: CleanStart = { encoded: [], decodedSize: 0 };

/** The filter for a body that starts with these bytes. */
export function filterFor<P extends Piece>(body: Body, start: Uint8Array): BodyFilter<P> {
  const { redactor, headers, direction, onUnchecked } = body;
  if (contentEncodings(headers).length > 0) return compressedFilter(body);
  const framing = framingOf(headers);
  if (!framing) return new TextFilter(redactor.rules(headers, direction, start), onUnchecked, redactor);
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

/** Holds the body, but for a clean start that ends where the server flushed. */
function compressedFilter<P extends Piece>(body: Body): BodyFilter<P> {
  const { redactor, headers, direction, onUnchecked } = body;
  const compression = contentEncodings(headers).join().replace(/^x-/, "");
  if ((compression !== "gzip" && compression !== "deflate") || framingOf(headers))
    return new WholeFilter<P>((pieces, whole) => rewriteCompressed(body, pieces, whole, NO_START), onUnchecked);
  const options: FlushSettings = {
    compression,
    codecs: redactor.codecs,
    isOpenEnded: headerValue(headers, "content-length") === undefined,
    probe: (start) => new TextFilter(redactor.rules(headers, direction, start), () => {}),
  };
  let points = new FlushPoints(options);
  let found: ReturnType<FlushPoints["add"]>;
  const rewrite: Rewrite<P> = (pieces, whole) => {
    if (found === "clean") return undefined;
    const start = points.cleanStart;
    points = new FlushPoints(options);
    return rewriteCompressed(body, pieces, whole, start);
  };
  return new WholeFilter(rewrite, onUnchecked, (bytes) => {
    found = points.add(bytes);
    return found ? bytes.length : 0;
  });
}

function rewriteCompressed<P extends Piece>(
  body: Body,
  pieces: readonly P[],
  whole: boolean,
  start: CleanStart,
): P[] | undefined {
  const { redactor, headers, direction, onUnchecked } = body;
  const encoded = concatBytes([...start.encoded, bytesOf(pieces)]);
  const decoded = decodeContent(encoded, headers, redactor.codecs);
  if (!decoded) {
    onUnchecked("is in a content encoding that can't be read, so it was checked for secrets only as it stands");
    return rewriteWhole(body, pieces);
  }
  const redacted = redactor.body(decoded, headers, direction);
  if (redacted === decoded) return undefined;
  const chunks = pieces.length * decoded.length <= MOST_DECODING ? pieces : inOnePiece(pieces, bytesOf(pieces));
  const plain = framingOf(headers)
    ? inOnePiece(pieces, redacted)
    : redactChunks(body, chunks, { encoded, decoded, kept: start.decodedSize });
  const before = start.encoded.length > 0 ? decoded.subarray(0, start.decodedSize) : undefined;
  // Even with nothing left to say, the stream needs its ending.
  const rewritten = plain.length > 0 ? plain : inOnePiece(pieces, NO_BYTES);
  const stored = contentEncodings(headers).reduce(
    (parts, encoding) => encodeStored(parts, encoding, whole, before),
    rewritten.map(({ bytes }) => bytes),
  );
  return rewritten.map((piece, index) => ({ ...piece, bytes: stored[index] ?? NO_BYTES }));
}

/** The pieces are the end of `encoded`, and hold what follows the first `kept` bytes of `decoded`. */
function redactChunks<P extends Piece>(
  { redactor, headers, direction, onUnchecked }: Body,
  pieces: readonly P[],
  { encoded, decoded, kept }: { encoded: Uint8Array; decoded: Uint8Array; kept: number },
): P[] {
  const filter = new TextFilter<P>(redactor.rules(headers, direction, decoded), onUnchecked);
  // What is kept already may name the field whose value comes next.
  if (kept > 0) for (const piece of inOnePiece(pieces, decoded.subarray(0, kept))) filter.push(piece);
  filter.end();
  let [read, position] = [pieces.reduce((size, { bytes }) => size - bytes.length, encoded.length), kept];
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
