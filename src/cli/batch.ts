import { BATCH_OPTIONS, type BatchOptions, FileBatch } from "../api/batch.ts";
import { resolveOptions } from "../api/options/option.ts";
import { type FileError, messageOf } from "../model/errors.ts";
import type { Arguments } from "./arguments.ts";
import { asFlags, type Flag, flagsOf } from "./flags.ts";
import type { Printer } from "./printer.ts";
import { occasionalStatus } from "./progress.ts";

/** Names each file that can't be read, and says on a terminal how far the job has come. Quick work shows nothing. */
export function watchingBatch(print: Printer, flags: readonly Flag[] = flagsOf(BATCH_OPTIONS)): BatchOptions {
  const showStatus = occasionalStatus(print);
  return {
    onError({ file, error }): void {
      const message = messageOf(error, asFlags(flags));
      print.message(message.includes(file) ? message : `${file}: ${message}`);
    },
    onProgress({ done, total }): void {
      if (done === total) void print.status("");
      else showStatus(`${done} of ${total} runs`);
    },
  };
}

/** For a command that goes through its files itself. */
export function batchOf(args: Arguments, print: Printer): Promise<FileBatch> {
  return FileBatch.of(args.files, resolveOptions(BATCH_OPTIONS, args.options(BATCH_OPTIONS, watchingBatch(print))));
}

/** The files that couldn't be read, as `--json` lists them under `errors`. */
export function errorsJson(errors: readonly FileError[]): unknown[] {
  return errors.map(({ file, error }) => ({ file, message: error.message }));
}

export function exitCodeAfter(errors: readonly FileError[]): number {
  return errors.length > 0 ? 2 : 0;
}
