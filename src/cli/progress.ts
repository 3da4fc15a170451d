import { formatSize } from "../model/layout.ts";
import type { Progress } from "../model/watch.ts";
import type { Printer } from "./printer.ts";

const QUIET_MS = 500;
const REDRAW_MS = 100;

/** Sets the status line of a terminal, but not for quick work, and no more often than anyone can read it. */
export function occasionalStatus(print: Printer): (status: string) => void {
  let due = performance.now() + QUIET_MS;
  return (status) => {
    if (performance.now() < due) return;
    due = performance.now() + REDRAW_MS;
    void print.status(status);
  };
}

/** Says how far the work on a large workspace has come. */
export function watchingFiles(print: Printer): (progress: Progress) => void {
  const showStatus = occasionalStatus(print);
  return ({ phase, done, total }) => {
    if (total === 0) void print.status("");
    else showStatus(`${phase} the workspace: ${done}${total ? ` of ${total}` : ""} files`);
  };
}

/** Says how far a large file has come on its way to or from a store. */
export function watchingTransfer(print: Printer): (progress: Progress) => void {
  const showStatus = occasionalStatus(print);
  return ({ phase, done, total }) => {
    const bytes = `${formatSize(done)}${total ? ` of ${formatSize(total)}` : ""}`;
    showStatus(
      phase === "running" ? `${done} of ${total} runs` : `${phase === "reading" ? "checking" : phase}: ${bytes}`,
    );
  };
}
