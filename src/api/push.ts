import { instancesIn, isInstanceName } from "../inspect/find-instances.ts";
import { type FileError, OptionError } from "../model/errors.ts";
import type { ByteSource } from "../model/files.ts";
import type { PushedRun } from "../model/stored-runs.ts";
import { runtime } from "../runtime/runtime.ts";
import { isFolderStore, type Opener } from "../store/reading.ts";
import type { Stores } from "../store/stores.ts";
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
  const stores = await batch.stores();
  const [store, runs] = [await stores.at(), [] as PushedRun[]];
  let done = 0;
  await pushFiles(store, batch.files, {
    ...settings,
    recipients,
    areNew: false,
    reading: recipients ? batch.reading : { ...batch.reading, opener: async () => withoutDecrypting(stores) },
    onError: (failure) => batch.report(failure),
    onDone: () => onProgress?.({ phase: "running", done: ++done, total: batch.files.length }),
    onPushed(run): void {
      runs.push(run);
      onResult?.(run);
    },
  });
  return { store: store.address, runs, errors: batch.errors };
}

/**
 * Refuses encrypted runs, for a push with no recipients. A project file's `identity` would otherwise open them, and they
 * would be stored in the clear without anyone having asked for that.
 */
function withoutDecrypting(stores: Stores): Opener {
  async function decrypt(source: ByteSource, name: string): Promise<never> {
    source.close();
    throw new OptionError(
      "encryptTo",
      "is needed for a run that is encrypted",
      ({ toGive }) => `${name} is encrypted, and would be stored in the clear: give ${toGive("encryptTo")}`,
    );
  }
  return { decrypt, open: (path, watch) => stores.open(path, watch, decrypt) };
}

/** @internal Whether the last of several paths is where the others go, and not one more that is to be pushed. */
export function isDestination(path: string): boolean {
  const { files } = runtime;
  if (path.includes("://") || isFolderStore(files, path)) return true;
  const kind = files.kindOf(path);
  if (kind === undefined) return !isInstanceName(path);
  return kind === "folder" && instancesIn(files, [path], () => {}).length === 0;
}
