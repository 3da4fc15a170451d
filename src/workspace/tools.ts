import type { Disk } from "../model/disk.ts";
import type { Files } from "../model/files.ts";
import type { Progress } from "../model/watch.ts";

/** What the work on a workspace is given. */
export interface Tools {
  readonly disk: Disk;
  readonly files: Files;
  /** The file in which git looks for the user's own ignore rules, unless it is told of another. */
  readonly defaultExcludes: string;
  /** To await for each file of a long job. It reports progress, and rejects once the job has been stopped. */
  checkpoint(progress: Progress): Promise<void>;
  onWarning(message: string): void;
}

/** Joins two paths that are tidy already. Either may be empty. */
export function below(folder: string, path: string): string {
  return folder === "" || path === "" || folder === "/" ? folder + path : `${folder}/${path}`;
}

/** Of a path in a tree. Empty for an entry at the top. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** Undefined too for a path that this user may not look at, as in another's home. */
export function kindAt({ files }: Pick<Tools, "files">, path: string): "file" | "folder" | undefined {
  try {
    return files.kindOf(path);
  } catch {
    return undefined;
  }
}
