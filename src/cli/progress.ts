import type { Printer } from "./printer.ts";

const QUIET_MS = 500;
const REDRAW_MS = 100;

export interface Progress {
  show(text: string): Promise<void>;
  clear(): Promise<void>;
}

/** Says how far long work has come, on a terminal. Quick work shows nothing. */
export function startProgress(print: Printer): Progress {
  let due = performance.now() + QUIET_MS;
  return {
    async show(text): Promise<void> {
      if (performance.now() < due) return;
      due = performance.now() + REDRAW_MS;
      await print.status(text);
    },
    clear: () => print.status(""),
  };
}
