import type { Disk } from "../../model/disk.ts";
import { below, parentOf } from "../tools.ts";
import { isFolder, type KeptEntry, unsound } from "./kept-trees.ts";

type FolderState = Pick<KeptEntry, "mode" | "modified" | "owner">;

/** A file from anyone must not hand out another user's rights. */
export const SET_ID_BITS = 0o6000;

/**
 * Writes the copy of one tree. It only ever makes new entries, in folders that it has made itself, so no link or name in
 * a recording can lead a write elsewhere.
 */
export class TreeWriter {
  readonly #disk: Disk;
  readonly #root: string;
  readonly #folders = new Map<string, FolderState>();
  readonly #files = new Set<string>();

  constructor(disk: Disk, root: string) {
    this.#disk = disk;
    this.#root = root;
  }

  /** Where an entry goes. */
  placeOf(path: string): string {
    if (path !== "" && !this.#folders.has(parentOf(path))) throw unsound(`${path} isn't in a folder`);
    return below(this.#root, path);
  }

  /** Where a file that was written here is. */
  fileAt(path: string): string | undefined {
    return this.#files.has(path) ? below(this.#root, path) : undefined;
  }

  /** A number stands for that many zeros. */
  put(entry: KeptEntry, content: Uint8Array | number): void {
    const { path, type, mode, modified, owner, sameAs } = entry;
    const place = this.placeOf(path);
    const original = sameAs === undefined ? undefined : this.fileAt(sameAs);
    if (isFolder(entry)) this.#makeFolder(path, entry);
    else if (type === "link" && typeof content !== "number") {
      if (path === "") throw unsound("a tree is a link");
      this.#disk.makeLink(place, content);
      this.#disk.settle(place, { modified, owner });
    } else {
      if (original) this.#disk.makeHardLink(place, original);
      else this.#disk.write(place, content);
      this.#disk.settle(place, { mode: mode & ~SET_ID_BITS, modified, owner });
      this.#files.add(path);
    }
  }

  /** A file of our own making, with the folders above it. It takes the place of one that was written here. */
  add(path: string, content: Uint8Array, modified = Date.now()): void {
    if (this.#files.has(path)) this.#disk.remove(this.placeOf(path));
    this.#disk.write(this.roomFor(path), content);
    this.#disk.settle(this.placeOf(path), { mode: 0o644, modified });
    this.#files.add(path);
  }

  /** Like `placeOf`, but it makes the folders that are missing. */
  roomFor(path: string): string {
    const parent = parentOf(path);
    if (path !== "" && !this.#folders.has(parent)) {
      this.roomFor(parent);
      this.#makeFolder(parent, { mode: 0o755, modified: Date.now() });
    }
    return this.placeOf(path);
  }

  /** Call last: writing into a folder changes its time, and its mode may forbid that. */
  settleFolders(): void {
    for (const [path, state] of [...this.#folders].reverse()) this.#disk.settle(below(this.#root, path), state);
  }

  #makeFolder(path: string, state: FolderState): void {
    this.#disk.makeFolder(this.placeOf(path));
    this.#folders.set(path, state);
  }
}
