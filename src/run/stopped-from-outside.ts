import type { Run } from "../model/run.ts";

/** Whether the run didn't end by itself: it timed out, or a signal that reached it through the recorder ended it. */
export function wasStoppedFromOutside({ start, exit, events }: Run): boolean {
  // A request or job with no ending was still under way when its program ended.
  if (!exit) return start.scope !== undefined;
  if (exit.timedOut || exit.outcome === "no response") return true;
  // A shell reports death by a signal as 128 and its number.
  const died = exit.signal !== null || (exit.code ?? 0) > 128;
  return died && events.some((event) => event.kind === "signal");
}
