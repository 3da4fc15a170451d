import { type Endpoint, isLoopback } from "../model/address.ts";
import type { HostPattern } from "../model/host-pattern.ts";
import type { RunMembers, SocketOwners } from "../model/processes.ts";

/**
 * Asking the system can take milliseconds, which a client that reconnects for every call would pay each time. So the answer that a
 * server is someone else's holds for this many times as long as it took to get.
 */
const HOLDS_TIMES = 20;
const LONGEST_HOLD_MS = 1000;

/** Tells servers that the run started itself. They run again on replay, so they are part of the program. */
export function ownServers(owners: SocketOwners | undefined, members: () => RunMembers): HostPattern {
  const knownOtherUntil = new Map<number, number>();
  return ({ host, port }: Endpoint) => {
    const asked = performance.now();
    if (!owners || !isLoopback(host) || asked < (knownOtherUntil.get(port) ?? 0)) return false;
    const listener = owners.listener(port, members());
    const hold = Math.min((performance.now() - asked) * HOLDS_TIMES, LONGEST_HOLD_MS);
    if (listener === "other") knownOtherUntil.set(port, asked + hold);
    return listener === "own";
  };
}
