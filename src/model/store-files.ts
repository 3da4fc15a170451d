import type { ByteSource } from "./files.ts";

/** Each piece is only lent: its bytes may be reused for the next. */
export type Pieces = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** What stores need of this machine's disk. Failures are as those of `Files`. */
export interface StoreFiles {
  /** The store of a user who names none. */
  readonly defaultStore: string;
  /** In a process that has no network: the folder in which S3 stores were copied for it, as `BUCKET/PREFIX`. */
  readonly staged: string | undefined;
  /** Writes a file below a folder, whole or not at all. A new `folder` is private, and one that exists decides who may read. */
  write(folder: string, name: string, pieces: Pieces): Promise<void>;
  /** In milliseconds since the Unix epoch. */
  modifiedAt(path: string): number;
  /** Keeps bytes in a file that has no name, and so is gone once it is closed, however this process ends. */
  unnamed(pieces: Pieces): Promise<ByteSource>;
  /** A file of the cache, which is downloaded if it isn't there. */
  cached(name: string, download: () => Pieces): Promise<ByteSource>;
  uncache(name: string): void;
}
