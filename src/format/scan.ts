import { createSHA256, type IHasher } from "hash-wasm";
import { commonPrefixLength, equalBytes, NO_BYTES, viewOf } from "../model/bytes.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { ByteSource } from "../model/files.ts";
import { checkpoints, type Watch } from "../model/watch.ts";
import { damage } from "./damage.ts";
import { decodeFrame, type Frame, LENGTH_SIZE, MAX_PAYLOAD_SIZE } from "./frame.ts";
import { FORMAT_VERSION, HEADER, MAGIC, READABLE_HEADERS } from "./header.ts";
import { unmetRequirements } from "./requires.ts";
import { encodeSeal, findSeal, idOf, resemblesSeal, SEAL_SIZE, type Seal } from "./seal.ts";

const READ_SIZE = 256 * 1024;

/** Each has a WebAssembly memory of its own, and making one takes longer than reading a small run. */
const idleHashers: IHasher[] = [];

/** `length` is the payload's. */
export type FrameVisitor = (frame: Frame, offset: number, length: number) => void;

/**
 * Visits each whole frame before the seal. Returns the seal, once checked, or undefined if the file is unfinished.
 * Throws, having visited nothing, if the run requires a feature that this release lacks.
 */
export async function scanFrames(
  source: ByteSource,
  name: string,
  watch: Watch,
  visit: FrameVisitor,
): Promise<Seal | undefined> {
  let refusal: CodeInstancesError | undefined;
  const hasher = idleHashers.pop() ?? (await createSHA256());
  const seal = await walkFrames(source, name, watch, hasher, (frame, offset, length) => {
    if (offset === HEADER.length) refusal = unmetRequirements(name, frame);
    if (!refusal) visit(frame, offset, length);
  }).finally(() => idleHashers.push(hasher));
  // Only once the seal has been checked, so that a changed byte in a feature's name is reported as damage.
  if (refusal) throw refusal;
  return seal;
}

async function walkFrames(
  source: ByteSource,
  name: string,
  watch: Watch,
  hasher: IHasher,
  visit: FrameVisitor,
): Promise<Seal | undefined> {
  const header = await readHeader(source, name);
  hasher.init().update(header);
  const read = readingAhead(source);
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
    const opening = read(offset, SEAL_SIZE);
    if (opening.length < LENGTH_SIZE) throw damage(name, "it shrank while it was being read");
    if (resemblesSeal(opening))
      return reach(source.size).then(() => checkSeal(source, name, offset, end, idOf(hasher)));
    const length = viewOf(opening).getUint32(0);
    if (length > MAX_PAYLOAD_SIZE) throw damage(name, `the frame at byte ${offset} has an impossible length`);
    const next = offset + LENGTH_SIZE + length;
    if (next > source.size) break;
    const bytes = read(offset, LENGTH_SIZE + length);
    const frame = decodeFrame(bytes.subarray(LENGTH_SIZE));
    if (!frame && next > end) break;
    if (!frame || frame.kind === "seal") throw damage(name, `the frame at byte ${offset} is malformed`);
    hasher.update(bytes);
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
async function readHeader(source: ByteSource, name: string): Promise<Uint8Array> {
  if (source.size === 0) throw new CodeInstancesError("foreign", `${name} is empty`);
  const header = source.read(0, HEADER.length);
  if (READABLE_HEADERS.some((known) => commonPrefixLength(header, known) === header.length)) return header;
  if (await wasSealedWithOurHeader(source)) throw damage(name, "its header was changed");
  if (commonPrefixLength(header, MAGIC) < MAGIC.length)
    throw new CodeInstancesError("foreign", `${name} is not an instance file`);
  const version = header.length === HEADER.length ? viewOf(header).getUint16(MAGIC.length) : 0;
  if (version === 0) throw damage(name, "its header has no format version");
  throw new CodeInstancesError(
    "version",
    `${name} has format version ${version}, and this release reads up to ${FORMAT_VERSION}: upgrade codeinstances`,
  );
}

async function wasSealedWithOurHeader(source: ByteSource): Promise<boolean> {
  const sealOffset = findSeal(source)?.offset;
  if (sealOffset === undefined) return false;
  const hasher = await createSHA256();
  return READABLE_HEADERS.some((header) => {
    hasher.init().update(header);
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

/** Serves reads at rising offsets from few large ones. */
function readingAhead(source: ByteSource): ByteSource["read"] {
  let held = NO_BYTES;
  let start = 0;
  return (offset, length) => {
    if (Math.min(offset + length, source.size) > start + held.length) {
      start = offset;
      held = source.read(offset, Math.max(length, READ_SIZE));
    }
    return held.subarray(offset - start, offset - start + length);
  };
}
