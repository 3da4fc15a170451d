import { endsCall, opensCall } from "../model/events.ts";
import type { Program } from "../model/processes.ts";
import type { Run } from "../model/run.ts";
import type { Timeline } from "../modes/timeline.ts";

const POLL_MS = 100;
/** A server may have been idle for days. It gets this long to settle, and as long again to print what it had. */
const SERVER_PATIENCE_MS = 5000;

/**
 * Sends the program the signals that it got when recorded, each as long after the calls before it as it was then. A
 * program that was stuck on a call, and has printed all that it had, is not kept waiting that long.
 */
export async function resendSignals(
  run: Run,
  program: Program,
  timeline: Timeline,
  printed: () => number,
  onDue: (signal: string) => void,
): Promise<void> {
  let running = true;
  void program.ended.then(() => {
    running = false;
  });
  const waitingCalls = new Set<number>();
  let [from, since, stdoutSize] = [0, 0, 0];
  for (const [position, event] of run.events.entries()) {
    if (event.kind === "stdio" && event.stream === "stdout") stdoutSize += event.bytes.size;
    if (opensCall(event)) waitingCalls.add(event.call);
    if (endsCall(event)) waitingCalls.delete(event.call);
    if ("call" in event) since = event.time;
    if (event.kind !== "signal") continue;
    await timeline.allPassed(from, position);
    const isServer = run.exit?.stopped === true;
    const due = timeline.clock.now() + Math.min(event.time - since, isServer ? SERVER_PATIENCE_MS : Infinity);
    do await timeline.sleep(Math.min(POLL_MS, due - timeline.clock.now()));
    while (running && due - timeline.clock.now() >= 1 && !(waitingCalls.size > 0 && printed() >= stdoutSize));
    while (running && isServer && printed() < stdoutSize && timeline.clock.now() < due + SERVER_PATIENCE_MS)
      await timeline.sleep(POLL_MS);
    if (!running) return;
    onDue(event.signal);
    if (timeline.debugging) return;
    if (run.exit?.timedOut) program.signalTree(event.signal);
    else program.signal(event.signal);
    [from, since] = [position, event.time];
  }
}
