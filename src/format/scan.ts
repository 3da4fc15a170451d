import { commonPrefixLength, equalBytes, viewOf } from "../model/bytes.ts";
import type { Codecs, Hasher } from "../model/codecs.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { ByteSource } from "../model/files.ts";
import { checkpoints, type Watch } from "../model/watch.ts";
import { damage } from "./damage.ts";
import { decodeFrame, type Frame, LENGTH_SIZE, MAX_PAYLOAD_SIZE } from "./frame.ts";
import { FORMAT_VERSION, HEADER, MAGIC, READABLE_HEADERS } from "./header.ts";
import { READ_SIZE, ReadAhead } from "./read-ahead.ts";
import { unmetRequirements } from "./requires.ts";
import { encodeSeal, findSeal, idOf, resemblesSeal, SEAL_SIZE, type Seal } from "./seal.ts";

/** `length` is the payload's. The scan waits for a promise that it returns, and may then overwrite the frame's binary fields. */
export type FrameVisitor = (frame: Frame, offset: number, length: number) => Promise<void> | undefined;

/**
 * Visits each whole frame before the seal. Returns the seal, once checked, or undefined if the file is unfinished.
 * Throws, having visited nothing, if the run requires a feature that this release lacks.
 */
export async function scanFrames(
  source: ByteSource,
  codecs: Codecs,
  name: string,
  watch: Watch,
  visit: FrameVisitor,
): Promise<Seal | undefined> {
  let refusal: CodeInstancesError | undefined;
  const seal = await walkFrames(source, codecs, name, watch, (frame, offset, length) => {
    if (offset === HEADER.length) refusal = unmetRequirements(name, frame);
    return refusal ? undefined : visit(frame, offset, length);
  });
  // Only once the seal has been checked, so that a changed byte in a feature's name is reported as damage.
  if (refusal) throw refusal;
  return seal;
}

async function walkFrames(
  source: ByteSource,
  codecs: Codecs,
  name: string,
  watch: Watch,
  visit: FrameVisitor,
): Promise<Seal | undefined> {
  const header = readHeader(source, codecs, name);
  // An unfinished file has no id to check.
  const ahead = new ReadAhead(source, findSeal(source) && codecs.sha256().update(header));
  const end = sizeWithoutZeros(source);
  const checkpoint = checkpoints(watch);
  const reach = (done: number): Promise<void> => checkpoint({ phase: "reading", done, total: source.size });
  let offset = HEADER.length;
  let reported = 0;
  while (offset + LENGTH_SIZE < end) {
    if (offset - reported >= READ_SIZE) {
      reported = offset;
      await reach(offset);
    }
    const opening = ahead.read(offset, SEAL_SIZE);
    if (opening.length < LENGTH_SIZE) throw damage(name, "it shrank while it was being read");
    if (resemblesSeal(opening)) {
      await reach(source.size);
      return checkSeal(
        source,
        name,
        offset,
        end,
        idOf(ahead.hashedUpTo(offset) ?? hashed(source, codecs, header, offset)),
      );
    }
    const length = viewOf(opening).getUint32(0);
    if (length > MAX_PAYLOAD_SIZE) throw damage(name, `the frame at byte ${offset} has an impossible length`);
    const next = offset + LENGTH_SIZE + length;
    if (next > source.size) break;
    const frame = decodeFrame(ahead.read(offset, LENGTH_SIZE + length).subarray(LENGTH_SIZE));
    if (!frame && next > end) break;
    if (!frame || frame.kind === "seal") throw damage(name, `the frame at byte ${offset} is malformed`);
    const busy = visit(frame, offset, length);
    if (busy) await busy;
    offset = next;
  }
  if (findSeal(source)) throw damage(name, "its frames don't lead to its seal");
  return undefined;
}

/** `end` is where the file's trailing zeros start. */
function checkSeal(source: ByteSource, name: string, offset: number, end: number, id: string): Seal | undefined {
  const intact = commonPrefixLength(source.read(offset, SEAL_SIZE), encodeSeal(offset, id));
  if (intact === SEAL_SIZE) return { offset, id };
  const lastByteChanged = source.size === offset + SEAL_SIZE && intact === SEAL_SIZE - 1;
  if (offset + intact >= end && !lastByteChanged) return undefined;
  throw damage(name, "its content doesn't match its seal");
}

/** A file that ends inside its header passes, since it is an instance that was cut short. */
function readHeader(source: ByteSource, codecs: Codecs, name: string): Uint8Array {
  if (source.size === 0) throw new CodeInstancesError("foreign", `${name} is empty`);
  const header = source.read(0, HEADER.length);
  if (READABLE_HEADERS.some((known) => commonPrefixLength(header, known) === header.length)) return header;
  if (wasSealedWithOurHeader(source, codecs)) throw damage(name, "its header was changed");
  if (commonPrefixLength(header, MAGIC) < MAGIC.length)
    throw new CodeInstancesError("foreign", `${name} is not an instance file`);
  const version = header.length === HEADER.length ? viewOf(header).getUint16(MAGIC.length) : 0;
  if (version === 0) throw damage(name, "its header has no format version");
  throw new CodeInstancesError(
    "version",
    `${name} has format version ${version}, and this release reads up to ${FORMAT_VERSION}: upgrade codeinstances`,
  );
}

function wasSealedWithOurHeader(source: ByteSource, codecs: Codecs): boolean {
  const sealOffset = findSeal(source)?.offset;
  if (sealOffset === undefined) return false;
  return READABLE_HEADERS.some((header) =>
    equalBytes(
      source.read(sealOffset, SEAL_SIZE),
      encodeSeal(sealOffset, idOf(hashed(source, codecs, header, sealOffset))),
    ),
  );
}

/** The file up to `end`, with this header in the place of its own. */
function hashed(source: ByteSource, codecs: Codecs, header: Uint8Array, end: number): Hasher {
  const hasher = codecs.sha256().update(header);
  for (let offset = header.length; offset < end; offset += READ_SIZE)
    hasher.update(source.read(offset, Math.min(READ_SIZE, end - offset)));
  return hasher;
}

/** After a power cut, a file can have its full size but zeros in place of its last writes. */
function sizeWithoutZeros(source: ByteSource): number {
  for (let end = source.size; end > 0; end -= 4096) {
    const start = Math.max(0, end - 4096);
    const last = source.read(start, end - start).findLastIndex((byte) => byte !== 0);
    if (last >= 0) return start + last + 1;
  }
  return 0;
}
