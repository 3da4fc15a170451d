import type { BatchOptions } from "../api/batch.ts";
import type { FileError } from "../model/errors.ts";
import type { Progress } from "../model/watch.ts";
import type { Printer } from "./printer.ts";

const QUIET_MS = 500;
const REDRAW_MS = 100;

/** Names each file that can't be read, and says on a terminal how far the job has come. Quick work shows nothing. */
export function watchingBatch(print: Printer): BatchOptions {
  let due = performance.now() + QUIET_MS;
  return {
    onError: ({ file, error: { message } }) => print.message(message.includes(file) ? message : `${file}: ${message}`),
    onProgress({ done, total }): void {
      if (done === total) void print.status("");
      else if (performance.now() >= due) {
        due = performance.now() + REDRAW_MS;
        void print.status(`${done} of ${total} runs`);
      }
    },
  };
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

/** As `--json` lists them under `errors`. */
export function errorsJson(errors: readonly FileError[]): unknown[] {
  return errors.map(({ file, error }) => ({ file, message: error.message }));
}

export function exitCodeAfter(errors: readonly FileError[]): number {
  return errors.length > 0 ? 2 : 0;
}
