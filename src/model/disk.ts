export interface FileStatus {
  /** `other` is a socket, a pipe or a device. */
  readonly type: "file" | "folder" | "link" | "other";
  /** The permission bits. */
  readonly mode: number;
  readonly size: number;
  /** Milliseconds since the Unix epoch: when its bytes last changed, and when anything of it did. */
  readonly modified: number;
  readonly changed: number;
  readonly device: number;
  readonly inode: number;
  readonly links: number;
  /** Its user and group, unless both are our own. */
  readonly owner: readonly [user: number, group: number] | undefined;
}

export function isSameStatus(one: FileStatus, other: FileStatus): boolean {
  return (
    one.changed === other.changed &&
    one.modified === other.modified &&
    one.size === other.size &&
    one.inode === other.inode &&
    one.mode === other.mode
  );
}

/** What some processes and their children are doing just now, as far as the system tells. */
export interface ProcessActivity {
  /** One of the children is neither among those processes nor the stand-in of a kept command. */
  readonly hasOtherChildren: boolean;
  /** The files that they, or we, have open for writing. */
  openFiles(): string[];
}

/** Something that is undone when this process ends, however that comes about, unless it was done with before. */
export interface Held {
  readonly path: string;
  release(): void;
}

/**
 * What keeping and restoring a workspace needs, beyond `Files`. Nothing here follows a link at the end of a path, or
 * writes over a file, unless it says so. Failures are `CodeInstancesError`s with the code `file`.
 */
export interface Disk {
  /** Undefined if there is nothing there. */
  status(path: string): FileStatus | undefined;
  /** What git's index holds of a file: the seconds and nanoseconds of two times, device, inode, user, group and size. */
  indexStatus(path: string): readonly number[];
  /** A file's bytes, or only the first `most`. Of a link, its target. */
  read(path: string, most?: number): Uint8Array;
  /** The names in a folder, in the order in which a program gets them. */
  listing(folder: string): string[];
  makeFolder(path: string): void;
  /** With the folders above it, unless they are there. */
  makeFolders(path: string): void;
  /** A number stands for that many zeros. */
  write(path: string, content: Uint8Array | number): void;
  /** Puts other bytes in a file that is there, so that whoever has it open sees them. False if we may not. */
  overwrite(path: string, content: Uint8Array): boolean;
  makeLink(path: string, target: Uint8Array | string): void;
  makeHardLink(path: string, original: string): void;
  /** With its modes, times and links, and all that it holds. */
  copy(from: string, to: string): void;
  /** Replaces a file, or an empty folder, at `to`. */
  move(from: string, to: string): void;
  /** A link has no mode. The owner is set only where we may. */
  settle(path: string, state: Pick<FileStatus, "modified"> & Partial<Pick<FileStatus, "mode" | "owner">>): void;
  /** With all that it holds, even where that is read-only. */
  remove(path: string): void;
  removeIfEmpty(folder: string): void;
  /** Where the system keeps temporary files. */
  temporaryRoot(): string;
  /** A new private folder outside all of `avoided`, on the same file system as `near` if there is a choice. */
  scratch(near: string | undefined, avoided: readonly string[]): Held;
  /** Waits until no other replay holds this path. */
  lock(path: string, signal: AbortSignal | undefined): Promise<Held>;
  /** Releasing removes the path, and then the folders above it as far as `top` if they are empty. */
  removeLater(path: string, top: string): Held;
  /** If this process dies first, the instance `from` is moved to `to`, or to a numbered name beside it. */
  moveIfWeDie(from: string, to: string): Held;
  /** What git prints. Rejects if it fails or isn't installed. It takes no lock, runs no hook and fetches nothing. */
  git(folder: string, words: readonly string[], input?: string): Promise<Uint8Array>;
  hash(algorithm: "sha1" | "sha256", ...parts: readonly Uint8Array[]): Uint8Array;
  /** In the zlib format, quickly. */
  compress(bytes: Uint8Array): Uint8Array;
  activityOf(pids: readonly number[]): ProcessActivity;
  /** Why these steps of an `Enclosure` can't be carried out here. Undefined if they can. */
  whyNotEnclosed(steps: readonly string[]): string | undefined;
}

/** How a program gets to see other files than we do. */
export interface Enclosure {
  /** See shims/gate/enclose.c. With none, the program is started as any other. */
  readonly steps: readonly string[];
  /** Where we find what the program finds at this absolute path. */
  outside(path: string): string;
}
