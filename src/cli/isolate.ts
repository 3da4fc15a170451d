import type { Ending } from "../model/events.ts";
import type { Terminal } from "../model/terminal.ts";
import { acceptHandover } from "../runtime/isolation/handover.ts";
import { startIsolatedCopy } from "../runtime/isolation.ts";
import { forwardingSignals } from "./forward-signals.ts";

/**
 * Runs this whole command again in a loopback-only network namespace, so that proxy and program share a loopback, and
 * resolves to how that ended. In the namespace it resolves to undefined: the caller goes on to do the work.
 */
export async function rerunIsolated(terminal: Terminal): Promise<Ending | undefined> {
  if (acceptHandover()) return undefined;
  return await forwardingSignals(terminal, async (onStart) => {
    const copy = await startIsolatedCopy();
    onStart({
      signal(name, deliver = true): void {
        if (deliver) copy.signal(name);
      },
    });
    return copy.ended;
  });
}
