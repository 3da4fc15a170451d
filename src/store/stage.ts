// A process that is cut off from the network can't reach S3, so what it will read is copied to a folder beforehand.
import pMap from "p-map";
import { CodeInstancesError } from "../model/errors.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Period } from "../model/selection.ts";
import { isS3Address } from "../model/store-address.ts";
import { BY_ID } from "./layout.ts";
import { piecesOf } from "./pieces.ts";
import type { Store } from "./store.ts";
import { type Stores, stagedAt } from "./stores.ts";

const AT_ONCE = { concurrency: 8 };

export interface Staged {
  /** The stores that it will list. */
  readonly listed: readonly Store[];
  readonly period: Period;
  /** The runs that it will open. */
  readonly runs: readonly string[];
}

/** What is encrypted stays so. */
export async function stage(
  runtime: Runtime,
  stores: Stores,
  folder: string,
  { listed, period, runs }: Staged,
): Promise<void> {
  const storeFiles = await runtime.storeFiles();
  async function copy({ address, objects }: Store, key: string): Promise<void> {
    const source = await objects.open(key);
    await storeFiles.write(stagedAt(folder, address), key, piecesOf(source)).finally(() => source.close());
  }
  for (const store of listed.filter(({ address }) => isS3Address(address))) {
    // It shows the folder to be a store, even if none of its runs is needed.
    await storeFiles.write(stagedAt(folder, store.address), `${BY_ID}staged`, []);
    await pMap(store.catalog.keys(period), (key) => copy(store, key), AT_ONCE);
  }
  async function copyRun(path: string): Promise<void> {
    const found = await stores.locate(path);
    if (!found || !isS3Address(found.store.address)) return;
    const { store, prefix } = found;
    // Opening it here keeps a damaged copy out of the cache. The job itself will meet the fault again, and report it.
    await store.open(prefix, stores.decrypt, {}).then((source) => source.close(), unlessStoreFails);
    const run = await store.find(prefix).catch(unlessStoreFails);
    for (const { key } of run ? [...run.copies, ...run.signatures] : []) await copy(store, key);
  }
  await pMap(runs, copyRun, AT_ONCE);
}

function unlessStoreFails(error: unknown): undefined {
  if (!(error instanceof CodeInstancesError && ["file", "damaged"].includes(error.code))) throw error;
}
