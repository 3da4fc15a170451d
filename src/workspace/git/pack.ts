// A pack with no deltas and an index of version 1, as https://git-scm.com/docs/gitformat-pack describes them.
import { concatBytes, encodeUtf8, hexOf, viewOf } from "../../model/bytes.ts";
import type { Disk } from "../../model/disk.ts";
import { type GitObjectEvent, OBJECT_TYPES, type RepositoryEvent } from "../../model/workspace.ts";

export type GitObject = Pick<GitObjectEvent, "id" | "type" | "bytes">;

/**
 * The files of a git folder that hold these objects, by their paths in it. Redaction gives an object another id. It is
 * then packed under both, and a replacement ref tells git that the old id stands for the new bytes.
 */
export function packFiles(
  disk: Disk,
  hash: RepositoryEvent["hash"],
  objects: Iterable<GitObject>,
): Map<string, Uint8Array> {
  const made = new Map<string, Uint8Array>();
  const packed = new Map<string, Uint8Array>();
  for (const { id, type, bytes } of objects) {
    if (packed.has(id)) continue;
    const entry = concatBytes([entryHeader(OBJECT_TYPES.indexOf(type) + 1, bytes.length), disk.compress(bytes)]);
    const trueId = idOf(disk, hash, type, bytes);
    packed.set(id, entry).set(trueId, entry);
    if (trueId !== id) made.set(`refs/replace/${id}`, encodeUtf8(`${trueId}\n`));
  }
  if (packed.size === 0) return made;

  const sorted = [...packed].sort(([one], [other]) => (one < other ? -1 : 1));
  const header = concatBytes([encodeUtf8("PACK"), words([2, sorted.length])]);
  const body = concatBytes([header, ...sorted.map(([, entry]) => entry)]);
  const checksum = disk.hash(hash, body);
  const counts = new Array<number>(256).fill(0);
  let offset = header.length;
  const rows = sorted.flatMap(([id, entry], position) => {
    const raw = Uint8Array.from(id.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
    counts.fill(position + 1, raw[0]);
    offset += entry.length;
    return [words([offset - entry.length]), raw];
  });
  const index = concatBytes([words(counts), ...rows, checksum]);
  const name = `objects/pack/pack-${hexOf(checksum)}`;
  return made
    .set(`${name}.pack`, concatBytes([body, checksum]))
    .set(`${name}.idx`, concatBytes([index, disk.hash(hash, index)]));
}

/** The id that a file's bytes have in a repository whose ids are as long as `example`. */
export function blobId(disk: Disk, bytes: Uint8Array, example: string): string {
  return idOf(disk, example.length === 64 ? "sha256" : "sha1", "blob", bytes);
}

function idOf(disk: Disk, hash: RepositoryEvent["hash"], type: GitObject["type"], bytes: Uint8Array): string {
  return hexOf(disk.hash(hash, encodeUtf8(`${type} ${bytes.length}\0`), bytes));
}

/** The type and the low four bits of the size, then seven more bits a byte. */
function entryHeader(type: number, size: number): Uint8Array {
  const bytes = [(type << 4) | (size & 15)];
  for (let rest = size >>> 4; rest > 0; rest >>>= 7) bytes.push(rest & 127);
  return Uint8Array.from(bytes, (byte, at) => (at < bytes.length - 1 ? byte | 128 : byte));
}

function words(numbers: readonly number[]): Uint8Array {
  const bytes = new Uint8Array(numbers.length * 4);
  for (const [at, number] of numbers.entries()) viewOf(bytes).setUint32(at * 4, number);
  return bytes;
}
