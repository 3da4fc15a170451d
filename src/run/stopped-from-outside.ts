import type { Run } from "../model/run.ts";

/** Whether the run didn't end by itself: it timed out, or a signal that reached it through the recorder ended it. */
export function wasStoppedFromOutside({ exit, events }: Run): boolean {
  if (!exit || exit.timedOut) return exit !== undefined;
  // A shell reports death by a signal as 128 and its number.
  const died = exit.signal !== null || (exit.code ?? 0) > 128;
  return died && events.some((event) => event.kind === "signal");
}
