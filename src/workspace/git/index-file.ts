// Git's index, as https://git-scm.com/docs/index-format describes it.
import { concatBytes, decodeLatin1, decodeUtf8, NO_BYTES, viewOf } from "../../model/bytes.ts";
import type { Disk } from "../../model/disk.ts";
import type { RepositoryEvent } from "../../model/workspace.ts";

type Hash = RepositoryEvent["hash"];

export const ID_BYTES: Readonly<Record<Hash, number>> = { sha1: 20, sha256: 32 };
const HEADER_BYTES = 12;
/** An entry begins with what git knows of its file. Its id follows. */
export const [STATUS_BYTES, MODE_OFFSET] = [40, 24];
const HAS_MORE_FLAGS = 0x4000;
/** Where an entry has each number of `Disk.indexStatus`. The mode, at 24, stays. */
const STATUS_OFFSETS = [0, 4, 8, 12, 16, 20, 28, 32, 36];

/** Each entry's path, and where it starts. It stops at anything that it can't read. */
export function* indexEntries(index: Uint8Array, hash: Hash): Generator<{ path: string; at: number }> {
  if (index.length < HEADER_BYTES || decodeLatin1(index.subarray(0, 4)) !== "DIRC") return;
  const view = viewOf(index);
  const isCompact = view.getUint32(4) === 4;
  let [at, name] = [HEADER_BYTES, NO_BYTES];
  for (let left = view.getUint32(8); left > 0; left--) {
    const flagsAt = at + STATUS_BYTES + ID_BYTES[hash];
    if (flagsAt + 2 > index.length) return;
    let nameAt = flagsAt + (view.getUint16(flagsAt) & HAS_MORE_FLAGS ? 4 : 2);
    // In version 4, a name is the one before it with this many bytes dropped and others added.
    let dropped = -1;
    for (let hasMore = isCompact; hasMore; nameAt++) {
      const byte = index[nameAt] ?? 0;
      dropped = (dropped + 1) * 128 + (byte & 127);
      hasMore = byte > 127;
    }
    const end = index.indexOf(0, nameAt);
    if (end < 0) return;
    name = concatBytes([name.subarray(0, isCompact ? name.length - dropped : 0), index.subarray(nameAt, end)]);
    yield { path: decodeUtf8(name), at };
    at = isCompact ? end + 1 : at + ((end - at + 8) & ~7);
  }
}

/**
 * An index that takes the files of a copy for those that it knew. Git then finds them clean without reading them, as it
 * did when recorded, even where one has had a credential taken out. `cleanFile` gives the place of each that was clean.
 */
export function refreshedIndex(
  disk: Disk,
  index: Uint8Array,
  hash: Hash,
  cleanFile: (path: string) => string | undefined,
): Uint8Array {
  const body = Uint8Array.from(index.subarray(0, -ID_BYTES[hash]));
  const view = viewOf(body);
  for (const { path, at } of indexEntries(body, hash)) {
    const file = cleanFile(path);
    const numbers = file === undefined ? [] : disk.indexStatus(file);
    for (const [field, number] of numbers.entries()) view.setUint32(at + (STATUS_OFFSETS[field] ?? 0), number);
  }
  return concatBytes([body, disk.hash(hash, body)]);
}
