import { CodeInstancesError } from "../model/errors.ts";
import type { Gating } from "../model/gate.ts";
import type { Processes } from "../model/processes.ts";

/**
 * Whether a program starts under the gate. Unless the user has said, it does wherever the gate works, except that a
 * recording does without it where it would keep programs such as `sudo` from working.
 */
export function chooseGate(processes: Processes, wanted: boolean | undefined, recording: boolean): Gating {
  if (wanted === false) return { gated: false, notGatedBecause: "--no-gate was given" };
  const support = processes.gateSupport();
  if (support.obstacle !== undefined) {
    if (wanted) throw new CodeInstancesError("start", `can't use the gate: ${support.obstacle}`);
    return { gated: false, notGatedBecause: support.obstacle };
  }
  if (recording && support.losesPrivileges && !wanted) {
    return { gated: false, notGatedBecause: "give --gate to catch them, if the program needs no sudo" };
  }
  return { gated: true };
}
