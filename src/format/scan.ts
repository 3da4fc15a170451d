import { commonPrefixLength, equalBytes, NO_BYTES, viewOf } from "../model/bytes.ts";
import type { Codecs, Hasher } from "../model/codecs.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { ByteSource } from "../model/files.ts";
import { checkpoints, type Watch } from "../model/watch.ts";
import { damage } from "./damage.ts";
import { decodeFrame, type Frame, LENGTH_SIZE, MAX_PAYLOAD_SIZE } from "./frame.ts";
import { FORMAT_VERSION, HEADER, MAGIC, READABLE_HEADERS } from "./header.ts";
import { unmetRequirements } from "./requires.ts";
import { encodeSeal, findSeal, idOf, resemblesSeal, SEAL_SIZE, type Seal } from "./seal.ts";

const READ_SIZE = 256 * 1024;

/** `length` is the payload's. */
export type FrameVisitor = (frame: Frame, offset: number, length: number) => void;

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
    if (!refusal) visit(frame, offset, length);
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
  const ahead = new ReadAhead(source, codecs.sha256().update(readHeader(source, codecs, name)));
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
      return checkSeal(source, name, offset, end, idOf(ahead.hashedUpTo(offset)));
    }
    const length = viewOf(opening).getUint32(0);
    if (length > MAX_PAYLOAD_SIZE) throw damage(name, `the frame at byte ${offset} has an impossible length`);
    const next = offset + LENGTH_SIZE + length;
    if (next > source.size) break;
    const frame = decodeFrame(ahead.read(offset, LENGTH_SIZE + length).subarray(LENGTH_SIZE));
    if (!frame && next > end) break;
    if (!frame || frame.kind === "seal") throw damage(name, `the frame at byte ${offset} is malformed`);
    visit(frame, offset, length);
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
  return READABLE_HEADERS.some((header) => {
    const hasher = codecs.sha256().update(header);
    for (let offset = header.length; offset < sealOffset; offset += READ_SIZE) {
      hasher.update(source.read(offset, Math.min(READ_SIZE, sealOffset - offset)));
    }
    return equalBytes(source.read(sealOffset, SEAL_SIZE), encodeSeal(sealOffset, idOf(hasher)));
  });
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

/** Serves reads at rising offsets from few large ones, and hashes what it has left behind. */
class ReadAhead {
  readonly #source: ByteSource;
  readonly #hasher: Hasher;
  #held = NO_BYTES;
  #start = HEADER.length;

  /** The hasher has had the header. */
  constructor(source: ByteSource, hasher: Hasher) {
    this.#source = source;
    this.#hasher = hasher;
  }

  /** `offset` must be within what the last read gave, or right after it. */
  read(offset: number, length: number): Uint8Array {
    if (Math.min(offset + length, this.#source.size) > this.#start + this.#held.length) {
      this.hashedUpTo(offset);
      this.#held = this.#source.read(offset, Math.max(length, READ_SIZE));
    }
    return this.#held.subarray(offset - this.#start, offset - this.#start + length);
  }

  hashedUpTo(offset: number): Hasher {
    const passed = this.#held.subarray(0, offset - this.#start);
    [this.#held, this.#start] = [this.#held.subarray(passed.length), offset];
    return this.#hasher.update(passed);
  }
}
