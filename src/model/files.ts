/** Random access to a file's bytes, wherever they are. */
export interface ByteSource {
  readonly size: number;
  /** Returns fewer bytes than asked for only at the end of the source. It may put them in `spare`, if they fit. */
  read(offset: number, length: number, spare?: Uint8Array): Uint8Array;
  close(): void;
}

export interface AppendFile {
  /** Where the file that had this name was moved to, if there was one. */
  readonly movedAside: string | undefined;
  /** Once it is closed: where this file is, if a later one was given its name meanwhile. */
  readonly movedTo?: string | undefined;
  /** Hands all the bytes to the operating system before it returns, or throws. Keeps no reference to them. */
  append(bytes: Uint8Array): void;
  /** What has been written so far, readable until this file is closed. Undefined for a device or pipe, or a file that isn't created yet. */
  written(): ByteSource | undefined;
  /** Syncs to disk, then closes. */
  close(): void;
  /** Closes and removes the file, and puts back the one that was moved aside. */
  discard(): void;
}

/** A file that others append to. */
export interface GrowingFile {
  /** Some of what has been added since the last read. Empty when there is nothing. */
  read(): Uint8Array;
  close(): void;
}

export interface FollowOptions {
  /** What has been read is written over, so that a secret stays on disk no longer than it must. */
  readonly wipes?: boolean;
  /**
   * Keeps the file small over months. `replace` loses nothing, but its writers must open the file each time. `empty` is
   * for writers that keep it open, and loses what they add in that very moment.
   */
  readonly whenLarge?: "replace" | "empty" | undefined;
}

export interface NewFile {
  readonly path: string;
  readonly content: string;
  readonly mode: number;
}

export interface TemporaryFolder {
  readonly path: string;
  /** Writes a file that only this user can read, and returns its path. */
  write(name: string, content: Uint8Array | string): string;
  makeFolder(name: string): void;
  /** Whether its disk has next to no room left. */
  isFull(): boolean;
  /** Leaves it to another process, which will remove it even if this one is killed. */
  handOver(): void;
  /** Never throws. */
  remove(): void;
}

/** Failures are `CodeInstancesError`s with the code `file`, naming the path and the cause. */
export interface Files {
  /** What parts the paths of a list such as `PATH`. */
  readonly delimiter: string;
  open(path: string): ByteSource;
  follow(path: string, options?: FollowOptions): GrowingFile;
  read(path: string): Uint8Array;
  /**
   * Creates a file with mode 0600, and its folders. A file already there is moved to a free numbered name
   * (`run.instance` to `run.1.instance`), never overwritten.
   */
  create(path: string): AppendFile;
  /** The same for one of a server's many files. `syncs` is asked, as it closes, whether to wait for the disk. */
  createAtFirstWrite(path: string, syncs: () => boolean): AppendFile;
  /** Writes all of the files, and their folders, or none. A name that is taken is an error. */
  writeNew(files: readonly NewFile[]): void;
  /**
   * Adds bytes to a file all at once, by putting a longer copy with the same mode in its place. If someone else did so
   * meanwhile, `additionTo` is asked again. Resolves to false if it had nothing to add.
   */
  extend(path: string, additionTo: (current: ByteSource) => Promise<Uint8Array | undefined>): Promise<boolean>;
  /** For a report that can be made again: creates it and its folders, or writes over it. */
  writeReport(path: string, text: string): void;
  /** Gives a file another name in one step, in place of any file that has it. */
  rename(from: string, to: string): void;
  /** Removes a file, or a folder with all that it holds. One that isn't there is no error. */
  remove(path: string): void;
  kindOf(path: string): "file" | "folder" | undefined;
  /** The names in a folder, sorted. */
  list(path: string): string[];
  /** Absolute, with every link followed. */
  realPath(path: string): string;
  /** Unless it is `lasting`, it goes when this process ends, however that comes about. */
  temporaryFolder(options?: { readonly lasting?: boolean }): TemporaryFolder;
}

/** Small texts that only this user can read, and that may vanish. Neither method throws. */
export interface PrivateCache {
  read(name: string): string | undefined;
  write(name: string, text: string): void;
}
