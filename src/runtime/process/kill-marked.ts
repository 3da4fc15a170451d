import { existsInProc } from "../deno-permissions.ts";
import { hasInEnvironment } from "./process-state.ts";
import { processTable } from "./process-table.ts";

/** A process may start another while it is being killed. */
const MOST_PASSES = 5;

/** Finds even a process that has lost its parent, which no walk down the tree can. */
export function findMarked(marker: string): number[] {
  if (!existsInProc("/proc/self/environ")) return [];
  return processTable().flatMap(({ pid }) => (hasInEnvironment(pid, marker) ? [pid] : []));
}

export function killMarked(marker: string, signal = "SIGKILL"): void {
  const killed = new Set<number>();
  for (let pass = 0, before = -1; pass < MOST_PASSES && killed.size > before; pass++) {
    before = killed.size;
    for (const pid of findMarked(marker)) {
      try {
        if (!killed.has(pid)) process.kill(pid, signal);
        killed.add(pid);
      } catch {
        // It has just ended, or is another user's.
      }
    }
    if (killed.size === 0) return;
  }
}
