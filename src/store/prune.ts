import pMap from "p-map";
import type { PrunedRun } from "../model/stored-runs.ts";
import type { StoredPage } from "./catalog.ts";
import { BY_ID, readRunKey } from "./layout.ts";
import type { Store } from "./store.ts";

const AT_ONCE = { concurrency: 16 };

/** Finds the runs that started before a moment, oldest first, and with `deletes` removes them. It needs no key. */
export async function pruneStore(store: Store, before: number, deletes: boolean): Promise<PrunedRun[]> {
  const [old, listed] = [new Map<string, number>(), new Set<string>()];
  const pages: StoredPage[] = [];
  // A page that can't be read ends this, or its runs would pass for ones that were never listed.
  for await (const page of store.catalog.pages({})) {
    const gone = page.runs.filter(({ startedAt }) => startedAt < before);
    for (const { hash } of page.runs) listed.add(hash);
    for (const { hash, startedAt } of gone) old.set(hash, startedAt);
    if (gone.length > 0) pages.push(page);
  }
  const keys: string[] = [];
  for await (const { key, modifiedAt } of store.objects.list(BY_ID)) {
    const hash = readRunKey(key)?.hash;
    if (hash === undefined) continue;
    if (!listed.has(hash) && modifiedAt() < before) old.set(hash, modifiedAt());
    if (old.has(hash)) keys.push(key);
  }
  if (deletes) {
    // In this order, the next prune finishes one that was cut short.
    await pMap(keys, (key) => store.objects.remove(key), AT_ONCE);
    const hashes = new Set(old.keys());
    await pMap(pages, (page) => store.catalog.drop(page, hashes), AT_ONCE);
  }
  return [...old]
    .sort(([, a], [, b]) => a - b)
    .map(([hash, time]) => ({ id: `sha256:${hash}`, address: store.nameOf(hash), startedAt: new Date(time) }));
}
