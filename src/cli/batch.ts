import { findInstances } from "../inspect/find-instances.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { Context } from "./command.ts";
import { startProgress } from "./progress.ts";

/** A file that couldn't be dealt with, as `--json` lists it under `errors`. */
export interface FileError {
  readonly file: string;
  readonly message: string;
}

/** The instances in some files and folders. One that can't be read is reported, and the rest go on. */
export class Batch {
  readonly paths: readonly string[];
  readonly errors: FileError[] = [];
  readonly #context: Context;

  /** With no path given, it looks in the current folder. Finding no instance is an error. */
  constructor(given: readonly string[], context: Context) {
    this.#context = context;
    const places = given.length > 0 ? given : ["."];
    this.paths = findInstances(context.runtime.files, places, (path, error) => this.report(path, error));
    if (this.paths.length === 0)
      throw new CodeInstancesError("file", `there is no *.instance file in ${given.join(", ") || "this folder"}`);
  }

  get exitCode(): number {
    return this.errors.length > 0 ? 2 : 0;
  }

  report(file: string, { message }: CodeInstancesError): void {
    this.errors.push({ file, message });
    this.#context.print.message(message.includes(file) ? message : `${file}: ${message}`);
  }

  /** Gives each file to the task in turn, and yields what it returns. */
  async *each<T>(task: (path: string) => Promise<T>): AsyncGenerator<T> {
    const progress = startProgress(this.#context.print);
    try {
      for (const [done, path] of this.paths.entries()) {
        await progress.show(`${done} of ${this.paths.length} runs`);
        try {
          yield await task(path);
        } catch (error) {
          if (!(error instanceof CodeInstancesError)) throw error;
          this.report(path, error);
        }
      }
    } finally {
      await progress.clear();
    }
  }
}
