import { CodeInstancesError } from "../model/errors.ts";
import { isS3Address } from "../model/store-address.ts";
import type { PrunedRun } from "../model/stored-runs.ts";
import { runtime } from "../runtime/runtime.ts";
import { isFolderStore } from "../store/reading.ts";
import { defaulted, type Given, required, resolveOptions } from "./options/option.ts";
import { optionTable } from "./options/shared.ts";
import { parseDuration } from "./options/times.ts";
import { BOOLEAN, DURATION, readWith } from "./options/types.ts";

/** Elsewhere a bare number is seconds. Here `30` would delete nearly everything. */
const AGE = {
  ...DURATION,
  fromText: readWith("an age with its unit, such as 30d or 12h", (text) =>
    /[a-z]/i.test(text) ? parseDuration(text) : undefined,
  ),
};

export const PRUNE_OPTIONS = optionTable(
  {
    /** Milliseconds. It takes the runs that started longer ago. */
    olderThan: required(AGE, { "--older-than <AGE>": "Take the runs that started longer ago, such as 30d" }),
    /** Delete them. Without this, they are only found. */
    yes: defaulted(BOOLEAN, false, { "--yes": "Delete them; without this, they are only listed" }),
  },
  "store",
  "signal",
  "onWarning",
);

export interface PruneOptions extends Given<typeof PRUNE_OPTIONS> {}

/** The old runs of `store`, oldest first. With `yes`, they have been deleted. */
export async function prune(options: PruneOptions): Promise<readonly PrunedRun[]> {
  const settings = resolveOptions(PRUNE_OPTIONS, options);
  const [{ Stores }, { pruneStore }] = await Promise.all([import("../store/stores.ts"), import("../store/prune.ts")]);
  const store = await new Stores(runtime, settings).at();
  if (!isS3Address(store.address) && !isFolderStore(runtime.files, store.address))
    throw new CodeInstancesError("file", `${store.address} is no store: nothing has been pushed there`);
  if (!(await store.hasRuns())) settings.onWarning(`there is no run in ${store.address}`);
  return pruneStore(store, Date.now() - settings.olderThan, settings.yes);
}
