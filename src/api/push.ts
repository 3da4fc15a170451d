import { instancesIn } from "../inspect/find-instances.ts";
import type { FileError } from "../model/errors.ts";
import { hasExtension } from "../model/paths.ts";
import type { PushedRun } from "../model/stored-runs.ts";
import { runtime } from "../runtime/runtime.ts";
import { isFolderStore } from "../store/reading.ts";
import { FileBatch, type Paths } from "./batch.ts";
import { type Given, optional, resolveOptions } from "./options/option.ts";
import { BATCHING, optionTable } from "./options/shared.ts";
import { callback } from "./options/types.ts";

export const PUSH_OPTIONS = optionTable(
  {
    /** Told of each run once it is stored and listed. */
    onResult: optional(callback<[run: PushedRun]>()),
  },
  "encryptTo",
  ...BATCHING,
  "onWarning",
);

export interface PushOptions extends Given<typeof PUSH_OPTIONS> {}

export interface PushedRuns {
  /** Where they went. */
  readonly store: string;
  readonly runs: readonly PushedRun[];
  readonly errors: readonly FileError[];
}

/** Puts the runs in some files and folders into `store`, by default a folder of this user's. A store that fails is an error. */
export async function push(paths: Paths, options: PushOptions = {}): Promise<PushedRuns> {
  const settings = resolveOptions(PUSH_OPTIONS, options);
  const { encryptTo, onProgress, onResult } = settings;
  const { pushFiles, recipientsIn } = await import("./push-files.ts");
  const recipients = await recipientsIn(encryptTo);
  const batch = await FileBatch.of(paths ?? [], settings);
  const [store, runs] = [await (await batch.stores()).at(), [] as PushedRun[]];
  let done = 0;
  await pushFiles(store, batch.files, {
    ...settings,
    recipients,
    areNew: false,
    reading: batch.reading,
    onError: (failure) => batch.report(failure),
    onDone: () => onProgress?.({ phase: "running", done: ++done, total: batch.files.length }),
    onPushed(run): void {
      runs.push(run);
      onResult?.(run);
    },
  });
  return { store: store.address, runs, errors: batch.errors };
}

/** @internal Whether the last of several paths is where the others go, and not one more that is to be pushed. */
export function isDestination(path: string): boolean {
  const { files } = runtime;
  if (path.includes("://") || isFolderStore(files, path)) return true;
  const kind = files.kindOf(path);
  if (kind === undefined) return !hasExtension(path, ".instance");
  return kind === "folder" && instancesIn(files, [path], () => {}).length === 0;
}
