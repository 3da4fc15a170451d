import { CodeInstancesError, OptionError } from "../model/errors.ts";
import { isWithinPeriod, type Period } from "../model/selection.ts";
import type { Listing } from "../model/summary.ts";
import { counted } from "../model/wording.ts";
import type { Store } from "./store.ts";
import type { Stores } from "./stores.ts";

/** The runs that started in a period, by address and oldest first. No run is downloaded. */
export async function listStore(
  store: Store,
  period: Period,
  stores: Stores,
  onError: (error: CodeInstancesError) => void,
): Promise<Map<string, Listing>> {
  const [found, locked] = [new Map<string, Listing>(), new Set<string>()];
  for await (const page of store.catalog.pages(period, onError)) {
    const runs = page.runs.filter(({ startedAt }) => isWithinPeriod(startedAt, period));
    if (runs.every(({ hash }) => found.has(hash))) continue;
    // A file of keys that can't be read ends the job, while a page that they don't open is only left out.
    if (typeof page.listings === "string") await stores.identities();
    try {
      const listings = await store.catalog.listingsOf(page, stores.identities);
      for (const { hash } of runs) if (listings[hash]) found.set(hash, listings[hash]);
    } catch (error) {
      if (error instanceof OptionError) for (const { hash } of runs) locked.add(hash);
      else if (error instanceof CodeInstancesError) onError(error);
      else throw error;
    }
  }
  const unread = [...locked].filter((hash) => !found.has(hash)).length;
  if (unread > 0) {
    const error = (await stores.identities()).lackOfKey(
      `${counted(unread, "run")} in ${store.address} ${unread === 1 ? "is" : "are"}`,
    );
    if (found.size === 0) throw error;
    onError(error);
  }
  const sharing = new Map<string, number>();
  for (const hash of found.keys()) sharing.set(store.nameOf(hash), (sharing.get(store.nameOf(hash)) ?? 0) + 1);
  const sorted = [...found].sort(
    ([one, a], [other, b]) => a.start.startedAt - b.start.startedAt || (one < other ? -1 : 1),
  );
  return new Map(sorted.map(([hash, listing]) => [store.nameOf(hash, sharing.get(store.nameOf(hash)) !== 1), listing]));
}
