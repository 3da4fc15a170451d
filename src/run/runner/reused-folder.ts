import type { Files, TemporaryFolder } from "../../model/files.ts";

/** A private folder that one session after another sets up as if it were new. */
export interface ReusedFolder extends TemporaryFolder {
  /** Removes these files, and all that is in these folders. */
  empty(names: readonly string[]): void;
}

/** Its subfolders stay, since removing one can take a millisecond. */
export function reusedFolder(files: Files, folder: TemporaryFolder): ReusedFolder {
  const isFolder = (name: string): boolean => files.kindOf(`${folder.path}/${name}`) === "folder";
  return {
    ...folder,
    makeFolder(name): void {
      if (!isFolder(name)) folder.makeFolder(name);
    },
    empty(names): void {
      for (const name of names) {
        const path = `${folder.path}/${name}`;
        for (const entry of isFolder(name) ? files.list(path).map((one) => `${path}/${one}`) : [path])
          files.remove(entry);
      }
    },
  };
}
