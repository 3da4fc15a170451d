// A process that is cut off from the network can't reach S3, so what it will read is copied to a folder beforehand.
import pMap from "p-map";
import { CodeInstancesError } from "../model/errors.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Period } from "../model/selection.ts";
import { isS3Address } from "../model/store-address.ts";
import { Catalog } from "./catalog.ts";
import { folderObjects } from "./folder-objects.ts";
import { BY_ID } from "./layout.ts";
import type { Objects } from "./objects.ts";
import { piecesOf } from "./pieces.ts";
import type { Store } from "./store.ts";
import { type Stores, stagedAt } from "./stores.ts";

const AT_ONCE = { concurrency: 8 };

/** Call it before the runs are chosen. A page that was pushed after that would list a run which isn't copied. */
export async function stageCatalog(runtime: Runtime, store: Store, folder: string, period: Period): Promise<void> {
  if (!isS3Address(store.address)) return;
  const staged = await stagedObjects(runtime, store, folder);
  // It shows the folder to be a store, even if none of its runs is needed.
  await staged.write(`${BY_ID}staged`, [], 0);
  await pMap(store.catalog.keys(period), (key) => copy(store.objects, staged, key), AT_ONCE);
  const { until } = period;
  if (until === undefined) return;
  // For the process that starts later, `--until 1h` reaches further, to runs that aren't copied either.
  const catalog = new Catalog(staged, store.address);
  for await (const page of catalog.pages({ since: until }, () => {})) {
    const later = page.runs.filter(({ startedAt }) => startedAt >= until);
    if (later.length > 0) await catalog.drop(page, new Set(later.map(({ hash }) => hash)));
  }
}

/** What is encrypted stays so. A path that names no run in S3 is passed over. */
export async function stageRuns(
  runtime: Runtime,
  stores: Stores,
  folder: string,
  paths: Iterable<string>,
): Promise<void> {
  async function copyRun(path: string): Promise<void> {
    const found = await stores.locate(path);
    if (!found || !isS3Address(found.store.address)) return;
    const { store, prefix } = found;
    // Opening it here keeps a damaged copy out of the cache. The job itself will meet the fault again, and report it.
    await store.open(prefix, stores.decrypt, {}).then((source) => source.close(), unlessStoreFails);
    const run = await store.find(prefix).catch(unlessStoreFails);
    const staged = await stagedObjects(runtime, store, folder);
    for (const { key } of run ? [...run.copies, ...run.signatures] : []) await copy(store.objects, staged, key);
  }
  await pMap(paths, copyRun, AT_ONCE);
}

async function stagedObjects(runtime: Runtime, { address }: Store, folder: string): Promise<Objects> {
  return folderObjects(runtime.files, await runtime.storeFiles(), stagedAt(folder, address));
}

async function copy(from: Objects, to: Objects, key: string): Promise<void> {
  const source = await from.open(key);
  await to.write(key, piecesOf(source), source.size).finally(() => source.close());
}

function unlessStoreFails(error: unknown): undefined {
  if (!(error instanceof CodeInstancesError && ["file", "damaged"].includes(error.code))) throw error;
}
