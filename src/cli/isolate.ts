import { chooseIsolation, type Isolation } from "../api/isolation.ts";
import { type StageOptions, stageForIsolation } from "../api/stage.ts";
import type { TestOptions } from "../api/test.ts";
import type { Ending } from "../model/events.ts";
import { describeBlindSpot, type Gating } from "../model/gate.ts";
import type { Terminal } from "../model/terminal.ts";
import { acceptHandover } from "../runtime/isolation/handover.ts";
import { isolationObstacle, startIsolatedCopy } from "../runtime/isolation.ts";
import { forwardingSignals } from "./forward-signals.ts";

/**
 * Runs this whole command again in a loopback-only network namespace, so that proxy and program share a loopback, and
 * resolves to how that ended. In the namespace, or where none is to be had, it resolves to which of the two it is: the
 * caller then goes on to do the work. `paths` are those that it will read.
 */
export async function isolateIfPossible(
  options: Pick<TestOptions, "isolate" | "allow"> & StageOptions,
  paths: readonly string[] | undefined,
  terminal: Terminal,
): Promise<Isolation | Ending> {
  const { isolate, allow = [] } = options;
  if (acceptHandover()) return { isolated: true };
  // Where isolation is a must, starting the copy reports any obstacle, so a trial beforehand would be wasted.
  const isolation = chooseIsolation(
    { isolate, allowsHosts: allow.length > 0 },
    isolate ? () => undefined : isolationObstacle,
  );
  if (!isolation.isolated) return isolation;
  const staged = await stageForIsolation(paths, options);
  return await forwardingSignals(terminal, async (onStart) => {
    const copy = await startIsolatedCopy(staged?.path);
    onStart({
      signal(name, deliver = true): void {
        if (deliver) copy.signal(name);
      },
    });
    return copy.ended;
  }).finally(() => staged?.remove());
}

export function describeIsolation({
  isolated,
  notIsolatedBecause,
  gated,
  notGatedBecause,
}: Isolation & Gating): string {
  const isolation = isolated ? "isolated from the network" : `not isolated from the network: ${notIsolatedBecause}`;
  return gated ? isolation : `${isolation}; ${describeBlindSpot(notGatedBecause)}`;
}
