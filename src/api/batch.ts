import * as v from "valibot";
import { readAnyInstance } from "../format/any-instance.ts";
import { readStart } from "../format/glance.ts";
import { instancesIn } from "../inspect/find-instances.ts";
import { CodeInstancesError, type FileError } from "../model/errors.ts";
import { isSelected, type Selection, selectsAll } from "../model/selection.ts";
import { isS3Address } from "../model/store-address.ts";
import type { Listing } from "../model/summary.ts";
import { checkpoints } from "../model/watch.ts";
import { runtime } from "../runtime/runtime.ts";
import { withSource } from "../store/open-run.ts";
import { isFolderStore, mayBeStoredRun, type Reading } from "../store/reading.ts";
import type { Store } from "../store/store.ts";
import type { Stores } from "../store/stores.ts";
import { type Given, type OptionType, type Resolved, resolveArgument, resolveOptions } from "./options/option.ts";
import { BATCHING, optionTable, SELECTING } from "./options/shared.ts";
import { listOf, PATH, type Path } from "./options/types.ts";

/** Files, folders, stores and stored runs. A folder stands for every `*.instance` below it. */
export type Paths = Path | readonly Path[];

/** An empty list is a search that found nothing, and must not pass for the current folder. */
const PATHS: OptionType<Paths, readonly string[]> = {
  wanted: "a path, a file: URL, or an array of at least one",
  schema: v.union([
    v.pipe(
      PATH.schema,
      v.transform((path) => [path]),
    ),
    v.pipe(listOf("paths", PATH).schema, v.minLength(1)),
  ]),
};

/** How many stored runs are downloaded while an earlier one is being read. */
const FETCHED_AHEAD = 8;

export const BATCH_OPTIONS = optionTable({}, ...BATCHING);
export const SELECT_OPTIONS = optionTable({}, ...SELECTING, ...BATCHING);

export interface BatchOptions extends Given<typeof BATCH_OPTIONS> {}
export interface SelectOptions extends Given<typeof SELECT_OPTIONS> {}

type BatchSettings = Resolved<typeof BATCH_OPTIONS> & Selection;

export interface FoundInstances {
  /** In the order given: by name within a folder, and oldest first within a store. */
  readonly files: readonly string[];
  readonly errors: readonly FileError[];
}

/** The instances in some files, folders and stores, by default the current folder. Finding none is an error. */
export async function findInstances(paths?: Paths, options: SelectOptions = {}): Promise<FoundInstances> {
  const { files, errors } = await FileBatch.selected(paths, resolveOptions(SELECT_OPTIONS, options));
  return { files, errors };
}

/** @internal The files that a job goes through. One that can't be read is reported, and the rest go on. */
export class FileBatch implements FoundInstances {
  files: readonly string[] = [];
  readonly errors: FileError[] = [];
  /** The stores that were listed, and by address what they say of their runs. */
  readonly listed: Store[] = [];
  readonly stored = new Map<string, Listing>();
  /** For opening the files. */
  readonly reading: Reading;
  readonly #settings: BatchSettings;
  #stores: Promise<Stores> | undefined;

  private constructor(settings: BatchSettings) {
    this.#settings = settings;
    this.reading = { signal: settings.signal, opener: () => this.stores() };
  }

  /** Of a store, it has only the runs of the selection's period. Otherwise the selection is the caller's to apply. */
  static async of(paths: Paths | undefined, settings: BatchSettings): Promise<FileBatch> {
    const [batch, { store, since, until }] = [new FileBatch(settings), settings];
    const places =
      paths === undefined ? (store === undefined ? undefined : [store]) : resolveArgument("paths", PATHS, paths);
    settings.signal?.throwIfAborted();
    batch.files = await batch.#find(places ?? ["."]);
    const isQuietPeriod = batch.listed.length > 0 && (since ?? until) !== undefined;
    if (batch.files.length > 0 || isQuietPeriod) return batch;
    const what = batch.listed.length > 0 ? "run" : "*.instance file";
    throw new CodeInstancesError("file", `there is no ${what} in ${places?.join(", ") ?? "this folder"}`);
  }

  /** With only the runs that the selection takes. */
  static async selected(paths: Paths | undefined, settings: BatchSettings): Promise<FileBatch> {
    const batch = await FileBatch.of(paths, settings);
    if (selectsAll(settings)) return batch;
    const startOf = (file: string): Promise<Listing["start"]> =>
      withSource(
        runtime,
        file,
        async (source) => readStart(source) ?? (await readAnyInstance(source, runtime.codecs, file)).start,
        batch.reading,
      );
    const files: string[] = [];
    const starts = batch.each(async (file) => [file, batch.stored.get(file)?.start ?? (await startOf(file))] as const, {
      opensStored: false,
    });
    for await (const [file, start] of starts) if (isSelected(start, settings)) files.push(file);
    batch.files = files;
    return batch;
  }

  stores(): Promise<Stores> {
    this.#stores ??= import("../store/stores.ts").then(({ Stores }) => new Stores(runtime, this.#settings));
    return this.#stores;
  }

  /** Gives each file to the task in turn, and yields what it returns. A store that fails ends it all. */
  async *each<T>(task: (file: string) => Promise<T>, { opensStored = true } = {}): AsyncGenerator<T> {
    const [checkpoint, total] = [checkpoints(this.#settings), this.files.length];
    const fetching: (Promise<void> | undefined)[] = [];
    for (const [done, file] of this.files.entries()) {
      await checkpoint({ phase: "reading", done, total });
      if (opensStored && this.stored.size > 0)
        for (const ahead of this.files.slice(fetching.length, done + FETCHED_AHEAD)) fetching.push(this.#fetch(ahead));
      try {
        await fetching[done];
        yield await task(file);
      } catch (error) {
        if (!(error instanceof CodeInstancesError) || error.code === "store") throw error;
        this.report({ file, error });
      }
    }
    await checkpoint({ phase: "reading", done: total, total });
  }

  report(failure: FileError): void {
    this.errors.push(failure);
    this.#settings.onError?.(failure);
  }

  async #find(places: readonly string[]): Promise<string[]> {
    const { files } = runtime;
    const [found, local]: [string[][], string[]] = [[], []];
    // Neighbours are looked through together, so that a file which two of them lead to is taken once.
    const takeLocal = (): unknown =>
      found.push(instancesIn(files, local.splice(0), (file, error) => this.report({ file, error })));
    for (const place of places) {
      const runs = mayBeStoredRun(files, place) || isFolderStore(files, place) ? await this.#runsAt(place) : undefined;
      if (runs) takeLocal();
      if (runs) found.push(runs);
      else local.push(place);
    }
    takeLocal();
    return [...new Set(found.flat())];
  }

  /** Undefined if the place is neither a store nor a run in one. */
  async #runsAt(place: string): Promise<string[] | undefined> {
    const stores = await this.stores();
    const run = isFolderStore(runtime.files, place) ? undefined : await stores.locate(place);
    // A prefix such as `2026` looks like an id too.
    if (run && !(isS3Address(place) && (await (await stores.at(place)).hasRuns()))) return [place];
    if (!isS3Address(place) && !isFolderStore(runtime.files, place)) return undefined;
    const [store, { listStore }] = await Promise.all([stores.at(place), import("../store/list-store.ts")]);
    const listings = await listStore(store, this.#settings, stores, (error) =>
      this.report({ file: store.address, error }),
    );
    this.listed.push(store);
    for (const [address, listing] of listings) this.stored.set(address, listing);
    return [...listings.keys()];
  }

  /** What goes wrong here goes wrong again when the run is opened. */
  #fetch(file: string): Promise<void> | undefined {
    if (!isS3Address(file)) return undefined;
    const fetched = this.stores().then(async (stores) => {
      const found = await stores.locate(file);
      await found?.store.fetch(found.prefix);
    });
    return fetched.catch(() => {});
  }
}
