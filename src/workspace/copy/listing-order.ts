// A program that doesn't sort a folder's names gets them in the file system's order. Btrfs, tmpfs and XFS go by when each
// entry was put there, which we can repeat. Ext4 goes by a hash of the name, which is the same only on the same disk.
import { randomHex } from "../../model/bytes.ts";
import type { Disk } from "../../model/disk.ts";
import { fileNameOf } from "../../model/paths.ts";
import { below, parentOf } from "../tools.ts";
import { isFolder, type KeptEntry, type KeptTree } from "./kept-trees.ts";

/** Makes each folder of a copy list its entries as when recorded. False if this file system can't. */
export function restoreListingOrder(disk: Disk, { entries }: KeptTree, root: string): boolean {
  const byFolder = new Map<string, KeptEntry[]>();
  for (const entry of entries.values()) {
    const folder = parentOf(entry.path);
    if (entry.position === undefined || !isFolder(entries.get(folder))) continue;
    const siblings = byFolder.get(folder) ?? [];
    byFolder.set(folder, siblings);
    siblings.push(entry);
  }
  const spare = `.${randomHex(8)}`;
  /** Some list the newest entry first. */
  let isReversed = false;
  return [...byFolder].every(([path, siblings]) => {
    const folder = below(root, path);
    const listed = new Set(disk.listing(folder));
    const wanted = siblings
      .sort(({ position: one = 0 }, { position: other = 0 }) => one - other)
      .map((entry) => fileNameOf(entry.path))
      .filter((name) => listed.has(name));
    const known = new Set(wanted);
    const isInOrder = (): boolean =>
      disk
        .listing(folder)
        .filter((name) => known.has(name))
        .every((name, at) => name === wanted[at]);
    for (let attempt = 0; attempt < 2 && !isInOrder(); attempt++) {
      if (attempt > 0) isReversed = !isReversed;
      for (const name of isReversed ? wanted.toReversed() : wanted) {
        disk.move(below(folder, name), below(folder, spare));
        disk.move(below(folder, spare), below(folder, name));
      }
    }
    return isInOrder();
  });
}
