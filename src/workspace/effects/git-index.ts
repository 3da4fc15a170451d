// Git's index holds the times and inodes of files, so a copy's is never the same as the recorded one, and git writes it again
// without changing what is staged.
import { concatBytes, encodeUtf8, hexOf } from "../../model/bytes.ts";
import type { Disk } from "../../model/disk.ts";
import { fileNameOf } from "../../model/paths.ts";
import { ID_BYTES, indexEntries, MODE_OFFSET, STATUS_BYTES } from "../git/index-file.ts";
import { isInGit, type WatchedTree } from "./tree-state.ts";

type Hash = keyof typeof ID_BYTES;

/** The kind of ids in this file, if it is an index. */
function indexHash(disk: Disk, tree: WatchedTree, path: string, bytes: Uint8Array): Hash | undefined {
  if (fileNameOf(path) !== "index" || !isInGit(tree, path)) return undefined;
  // An index ends with its own checksum.
  const checksum = hexOf(bytes.subarray(-ID_BYTES.sha256));
  const isLong = checksum === hexOf(disk.hash("sha256", bytes.subarray(0, -ID_BYTES.sha256)));
  return isLong ? "sha256" : "sha1";
}

/** A file's bytes, or for an index what is staged, as lines of text. */
export function meaningOf(disk: Disk, tree: WatchedTree, path: string, bytes: Uint8Array): Uint8Array {
  const hash = indexHash(disk, tree, path, bytes);
  return hash ? encodeUtf8([...placesOfEntries(bytes, hash).keys()].join("\n")) : bytes;
}

/**
 * A recorded index that knows the copy's files as the present one does. Git then still takes a file for clean that has had a
 * credential taken out. Any other file is given as it is.
 */
export function fitted(
  disk: Disk,
  tree: WatchedTree,
  path: string,
  recorded: Uint8Array,
  readPresent: () => Uint8Array,
): Uint8Array {
  const hash = indexHash(disk, tree, path, recorded);
  if (!hash || indexEntries(recorded, hash).next().done) return recorded;
  const present = readPresent();
  const body = Uint8Array.from(recorded.subarray(0, -ID_BYTES[hash]));
  const known = placesOfEntries(present, hash);
  for (const [entry, at] of placesOfEntries(body, hash)) {
    const from = known.get(entry);
    if (from !== undefined) body.set(present.subarray(from, from + STATUS_BYTES), at);
  }
  return concatBytes([body, disk.hash(hash, body)]);
}

/** By each entry's mode, id, flags and path. */
function placesOfEntries(index: Uint8Array, hash: Hash): Map<string, number> {
  const places = new Map<string, number>();
  for (const { path, at } of indexEntries(index, hash)) {
    const mode = index.subarray(at + MODE_OFFSET, at + MODE_OFFSET + 4);
    const idAndFlags = index.subarray(at + STATUS_BYTES, at + STATUS_BYTES + ID_BYTES[hash] + 2);
    places.set(`${hexOf(mode)} ${hexOf(idAndFlags)} ${path}`, at);
  }
  return places;
}
