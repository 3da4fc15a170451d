import * as v from "valibot";
import { instancesIn } from "../inspect/find-instances.ts";
import { CodeInstancesError, type FileError } from "../model/errors.ts";
import { checkpoints } from "../model/watch.ts";
import { runtime } from "../runtime/runtime.ts";
import { type Given, type OptionType, resolveArgument, resolveOptions } from "./options/option.ts";
import { BATCHING, optionTable } from "./options/shared.ts";
import { listOf, PATH, type Path } from "./options/types.ts";

/** Files and folders. A folder stands for every `*.instance` below it. */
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

export const BATCH_OPTIONS = optionTable({}, ...BATCHING);

export interface BatchOptions extends Given<typeof BATCH_OPTIONS> {}

export interface FoundInstances {
  /** In the order given, and by name within a folder. */
  readonly files: readonly string[];
  readonly errors: readonly FileError[];
}

/** The instances in some files and folders, by default the current folder. Finding none is an error. */
export async function findInstances(paths?: Paths, options: BatchOptions = {}): Promise<FoundInstances> {
  const { files, errors } = new FileBatch(paths, resolveOptions(BATCH_OPTIONS, options));
  return { files, errors };
}

/** The files that a job goes through. One that can't be read is reported, and the rest go on. */
export class FileBatch implements FoundInstances {
  readonly files: readonly string[];
  readonly errors: FileError[] = [];
  readonly #options: BatchOptions;

  constructor(paths: Paths | undefined, options: BatchOptions) {
    this.#options = options;
    const places = paths === undefined ? undefined : resolveArgument("paths", PATHS, paths);
    options.signal?.throwIfAborted();
    this.files = instancesIn(runtime.files, places ?? ["."], (file, error) => this.#report({ file, error }));
    if (this.files.length === 0)
      throw new CodeInstancesError("file", `there is no *.instance file in ${places?.join(", ") ?? "this folder"}`);
  }

  /** Gives each file to the task in turn, and yields what it returns. */
  async *each<T>(task: (file: string) => Promise<T>): AsyncGenerator<T> {
    const [checkpoint, total] = [checkpoints(this.#options), this.files.length];
    for (const [done, file] of this.files.entries()) {
      await checkpoint({ phase: "reading", done, total });
      try {
        yield await task(file);
      } catch (error) {
        if (!(error instanceof CodeInstancesError)) throw error;
        this.#report({ file, error });
      }
    }
    await checkpoint({ phase: "reading", done: total, total });
  }

  #report(failure: FileError): void {
    this.errors.push(failure);
    this.#options.onError?.(failure);
  }
}
