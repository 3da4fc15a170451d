import { CodeInstancesError } from "../model/errors.ts";
import type { Ending } from "../model/events.ts";
import type { Terminal } from "../model/terminal.ts";
import { acceptHandover } from "../runtime/isolation/handover.ts";
import { isolationObstacle, startIsolatedCopy } from "../runtime/isolation.ts";
import type { Arguments } from "./arguments.ts";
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

/** Whether programs are cut off from the network, and why not. */
export type Isolation = { readonly isolated: true } | { readonly isolated: false; readonly reason: string };

/** Like `rerunIsolated`, but where that can't be done the caller does the work all the same, unless `--isolate` forbids it. */
export async function isolateIfPossible(args: Arguments, terminal: Terminal): Promise<Isolation | Ending> {
  if (acceptHandover()) return { isolated: true };
  if (args.has("no-isolate")) return { isolated: false, reason: "--no-isolate was given" };
  if (args.list("allow").length > 0) {
    if (!args.has("isolate")) return { isolated: false, reason: "--allow needs a way out" };
    throw new CodeInstancesError("usage", "--isolate leaves no way out, so it can't be used with --allow");
  }
  const reason = args.has("isolate") ? undefined : isolationObstacle();
  return reason ? { isolated: false, reason } : ((await rerunIsolated(terminal)) ?? { isolated: true });
}

export function describeIsolation(isolation: Isolation): string {
  return isolation.isolated ? "isolated from the network" : `not isolated from the network: ${isolation.reason}`;
}
