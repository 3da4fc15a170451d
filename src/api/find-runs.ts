import { instancesIn } from "../inspect/find-instances.ts";
import { CodeInstancesError, type FileError } from "../model/errors.ts";
import type { Period } from "../model/selection.ts";
import { isS3Address } from "../model/store-address.ts";
import type { Listing } from "../model/summary.ts";
import { runtime } from "../runtime/runtime.ts";
import { isFolderStore, mayBeStoredRun } from "../store/reading.ts";
import type { Store } from "../store/store.ts";
import type { Stores } from "../store/stores.ts";

export interface Search extends Period {
  stores(): Promise<Stores>;
  onError(failure: FileError): void;
  /** Is awaited before a store's catalog is read. */
  readonly beforeListing?: ((store: Store) => Promise<void>) | undefined;
}

export interface FoundRuns {
  readonly files: readonly string[];
  /** By address, what the catalogs say of the runs that were found in them. */
  readonly stored: ReadonlyMap<string, Listing>;
}

/** The runs in some files, folders and stores, by default the current folder. Of a store, only those of the period. */
export async function findRuns(places: readonly string[] | undefined, search: Search): Promise<FoundRuns> {
  const [found, local, listed]: [string[][], string[], Store[]] = [[], [], []];
  const stored = new Map<string, Listing>();
  // Neighbours are looked through together, so that a file which two of them lead to is taken once.
  function takeLocal(): void {
    found.push(instancesIn(runtime.files, local.splice(0), (file, error) => search.onError({ file, error })));
  }
  async function runsIn(store: Store): Promise<string[]> {
    await search.beforeListing?.(store);
    const { listStore } = await import("../store/list-store.ts");
    const onError = (error: CodeInstancesError): void => search.onError({ file: store.address, error });
    const listings = await listStore(store, search, await search.stores(), onError);
    listed.push(store);
    for (const [address, listing] of listings) stored.set(address, listing);
    return [...listings.keys()];
  }

  for (const place of places ?? ["."]) {
    const kind = await kindOf(place, search);
    if (kind === "local") local.push(place);
    else {
      takeLocal();
      found.push(kind === "stored run" ? [place] : await runsIn(await (await search.stores()).at(place)));
    }
  }
  takeLocal();
  const files = [...new Set(found.flat())];
  if (files.length > 0 || (await isQuietPeriod(listed, search))) return { files, stored };
  const what = listed.length > 0 ? "run" : "*.instance file";
  throw new CodeInstancesError("file", `there is no ${what} in ${places?.join(", ") ?? "this folder"}`);
}

async function kindOf(place: string, search: Search): Promise<"local" | "store" | "stored run"> {
  if (isFolderStore(runtime.files, place)) return "store";
  if (!mayBeStoredRun(runtime.files, place)) return "local";
  const stores = await search.stores();
  const looksLikeRun = (await stores.locate(place)) !== undefined;
  if (!isS3Address(place)) return looksLikeRun ? "stored run" : "local";
  // A prefix such as `2026` looks like an id too.
  return looksLikeRun && !(await (await stores.at(place)).hasRuns()) ? "stored run" : "store";
}

/** A day without runs is no error, but a misspelt address must not pass for one. */
async function isQuietPeriod(stores: readonly Store[], { since, until }: Period): Promise<boolean> {
  if (since === undefined && until === undefined) return false;
  return (await Promise.all(stores.map((store) => store.hasRuns()))).includes(true);
}
