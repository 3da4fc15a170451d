import * as v from "valibot";
import { readAnyInstance } from "../format/any-instance.ts";
import { readStart } from "../format/glance.ts";
import { CodeInstancesError, type FileError } from "../model/errors.ts";
import { isSelected, type Selection, selectsAll } from "../model/selection.ts";
import { isS3Address } from "../model/store-address.ts";
import type { Listing } from "../model/summary.ts";
import { checkpoints } from "../model/watch.ts";
import { runtime } from "../runtime/runtime.ts";
import { withSource } from "../store/open-run.ts";
import type { Reading } from "../store/reading.ts";
import type { Stores } from "../store/stores.ts";
import { type FoundRuns, findRuns, type Search } from "./find-runs.ts";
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

type BatchSettings = Resolved<typeof BATCH_OPTIONS> & Selection & Pick<Search, "beforeListing">;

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
  /** Also those that the selection left out. */
  found: readonly string[] = [];
  stored: FoundRuns["stored"] = new Map();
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
    const [batch, { store }] = [new FileBatch(settings), settings];
    const places =
      paths === undefined ? (store === undefined ? undefined : [store]) : resolveArgument("paths", PATHS, paths);
    settings.signal?.throwIfAborted();
    const { files, stored } = await findRuns(places, {
      ...settings,
      stores: () => batch.stores(),
      onError: (failure) => batch.report(failure),
    });
    [batch.found, batch.files, batch.stored] = [files, files, stored];
    return batch;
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

  /** Downloads a run ahead of its turn. A failure is dropped here, because opening the run meets it again and reports it. */
  #fetch(file: string): Promise<void> | undefined {
    if (!isS3Address(file)) return undefined;
    const fetched = this.stores().then(async (stores) => {
      const found = await stores.locate(file);
      await found?.store.fetch(found.prefix);
    });
    return fetched.catch(() => {});
  }
}
