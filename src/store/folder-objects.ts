import { CodeInstancesError } from "../model/errors.ts";
import type { Files } from "../model/files.ts";
import { joinPath } from "../model/paths.ts";
import type { StoreFiles } from "../model/store-files.ts";
import type { Objects, StoredObject } from "./objects.ts";

export function folderObjects(files: Files, storeFiles: StoreFiles, root: string): Objects {
  /** A folder of many runs is read once, and not for each run that is looked up. */
  const listed = new Map<string, string[]>();

  function* below(folder: string, prefix: string, after: string): Generator<StoredObject> {
    const path = joinPath(root, folder);
    if (!listed.has(folder)) listed.set(folder, files.kindOf(path) === "folder" ? files.list(path) : []);
    const start = prefix.slice(folder.length);
    for (const name of listed.get(folder) ?? []) {
      if (!name.startsWith(start) || name.startsWith(".")) continue;
      const key = folder + name;
      if (key < after.slice(0, key.length)) continue;
      if (files.kindOf(joinPath(root, key)) === "folder") yield* below(`${key}/`, prefix, after);
      else if (key > after) yield { key, modifiedAt: () => storeFiles.modifiedAt(joinPath(root, key)) };
    }
  }

  return {
    async *list(prefix, after = ""): AsyncGenerator<StoredObject> {
      yield* below(prefix.slice(0, prefix.lastIndexOf("/") + 1), prefix, after);
    },
    open: async (key) => files.open(joinPath(root, key)),
    uncache(): void {},
    write: (key, pieces) => storeFiles.write(root, key, pieces).catch(asStoreFailure),
    remove: async (key) => files.remove(joinPath(root, key)),
  };
}

/** A folder that is full or not mounted is a store that is down, and no fault of the file that was to go there. */
function asStoreFailure(error: unknown): never {
  const isOfDisk = error instanceof CodeInstancesError && error.code === "file";
  throw isOfDisk ? new CodeInstancesError("store", error.message, { cause: error }) : error;
}
