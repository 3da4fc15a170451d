// What a job needs in order to tell a stored run from a file, and to open either.
import type { ByteSource, Files } from "../model/files.ts";
import { fileNameOf, joinPath } from "../model/paths.ts";
import { idPrefixIn, isS3Address } from "../model/store-address.ts";
import type { Watch } from "../model/watch.ts";
import { BY_ID } from "./layout.ts";

/** Opens what isn't a plain file. */
export interface Opener {
  /** Undefined if the path names no stored run. */
  open(path: string, watch: Watch): Promise<ByteSource | undefined>;
  decrypt(source: ByteSource, name: string): Promise<ByteSource>;
}

export interface Reading extends Watch {
  /** Files of secret keys. */
  readonly identity?: readonly string[] | undefined;
  /** The default store. */
  readonly store?: string | undefined;
  /** For a job that opens many runs, and keeps its connections from one to the next. */
  readonly opener?: (() => Promise<Opener>) | undefined;
}

/** A file of that name wins over a run whose id starts like it. */
export function mayBeStoredRun(files: Files, path: string): boolean {
  return isS3Address(path) || (idPrefixIn(fileNameOf(path)) !== undefined && !files.kindOf(path));
}

export function isFolderStore(files: Files, folder: string): boolean {
  return files.kindOf(joinPath(folder, BY_ID)) === "folder";
}
