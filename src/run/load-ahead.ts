import type { Runtime } from "../model/runtime.ts";
import { within } from "../model/waiting.ts";
import type { RecordingSession } from "../session/recording-session.ts";

/** A brief program has ended or made its call by then, and would only be held up. */
const PAUSE_MS = 60;

/**
 * An agent takes a while to start, and we have nothing to do until its first call. So that time goes to loading what the first
 * handshake and the closing summary need. It stops at the first call, which must not wait for it. Never rejects.
 */
export async function loadAhead(
  { network, mayCrashOnLoad }: Runtime,
  session: RecordingSession,
  ended: Promise<unknown>,
): Promise<void> {
  if (mayCrashOnLoad) return;
  const steps = [
    async () => network.loadRoots(session.servers.trust.all),
    () => import("../inspect/summarize.ts"),
    async () => (await import("../inspect/summarize.ts")).loadPrices(),
  ];
  for (const step of steps) {
    if ((await within(PAUSE_MS, ended)) || session.log.recorder.calls > 0) return;
    // Whoever needs it later meets the same failure, and reports it.
    await step().catch(() => {});
  }
}
