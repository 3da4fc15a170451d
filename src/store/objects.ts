import type { ByteSource } from "../model/files.ts";
import type { Pieces } from "../model/store-files.ts";

export interface StoredObject {
  /** Relative to the store's address, with slashes. */
  readonly key: string;
  /** In milliseconds since the Unix epoch. */
  modifiedAt(): number;
}

/** Told how many of an object's bytes have gone up or down. */
export type OnBytes = (done: number, total: number | undefined) => void;

/** A folder, or a prefix in a bucket. An object never changes, and its key's last part is made from what it holds. */
export interface Objects {
  /** Those whose keys start with `prefix` and sort after `after`, in order. */
  list(prefix: string, after?: string): AsyncIterable<StoredObject>;
  open(key: string, onBytes?: OnBytes): Promise<ByteSource>;
  /** Drops any copy of it that this machine keeps. */
  uncache(key: string): void;
  /** The object appears whole or not at all. `size` may be a little too low. */
  write(key: string, pieces: Pieces, size: number): Promise<void>;
  remove(key: string): Promise<void>;
}
