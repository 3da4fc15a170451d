import { BATCH_OPTIONS, type BatchOptions, FileBatch } from "../api/batch.ts";
import { resolveOptions } from "../api/options/option.ts";
import { type FileError, messageOf } from "../model/errors.ts";
import { formatSize } from "../model/layout.ts";
import type { Progress } from "../model/watch.ts";
import type { Arguments } from "./arguments.ts";
import { asFlags, type Flag, flagsOf } from "./flags.ts";
import type { Printer } from "./printer.ts";

const QUIET_MS = 500;
const REDRAW_MS = 100;

/** Names each file that can't be read, and says on a terminal how far the job has come. Quick work shows nothing. */
export function watchingBatch(print: Printer, flags: readonly Flag[] = flagsOf(BATCH_OPTIONS)): BatchOptions {
  let due = performance.now() + QUIET_MS;
  return {
    onError({ file, error }): void {
      const message = messageOf(error, asFlags(flags));
      print.message(message.includes(file) ? message : `${file}: ${message}`);
    },
    onProgress({ done, total }): void {
      if (done === total) void print.status("");
      else if (performance.now() >= due) {
        due = performance.now() + REDRAW_MS;
        void print.status(`${done} of ${total} runs`);
      }
    },
  };
}

/** For a command that goes through its files itself. */
export function batchOf(args: Arguments, print: Printer): Promise<FileBatch> {
  return FileBatch.of(args.files, resolveOptions(BATCH_OPTIONS, args.options(BATCH_OPTIONS, watchingBatch(print))));
}

/** Says on a terminal how far the work on a large workspace has come. */
export function watchingFiles(print: Printer): (progress: Progress) => void {
  let due = performance.now() + QUIET_MS;
  return ({ phase, done, total }) => {
    if (total === 0) void print.status("");
    else if (performance.now() >= due) {
      due = performance.now() + REDRAW_MS;
      void print.status(`${phase} the workspace: ${done}${total ? ` of ${total}` : ""} files`);
    }
  };
}

/** Says on a terminal how far a large file has come on its way to or from a store. */
export function watchingTransfer(print: Printer): (progress: Progress) => void {
  let due = performance.now() + QUIET_MS;
  return ({ phase, done, total }) => {
    if (performance.now() < due) return;
    due = performance.now() + REDRAW_MS;
    const bytes = `${formatSize(done)}${total ? ` of ${formatSize(total)}` : ""}`;
    void print.status(
      phase === "running" ? `${done} of ${total} runs` : `${phase === "reading" ? "checking" : phase}: ${bytes}`,
    );
  };
}

/** The files that couldn't be read, as `--json` lists them under `errors`. */
export function errorsJson(errors: readonly FileError[]): unknown[] {
  return errors.map(({ file, error }) => ({ file, message: error.message }));
}

export function exitCodeAfter(errors: readonly FileError[]): number {
  return errors.length > 0 ? 2 : 0;
}
