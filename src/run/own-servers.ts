import { type Endpoint, isLoopback } from "../model/address.ts";
import type { HostPattern } from "../model/host-pattern.ts";
import type { RunMembers, SocketOwners } from "../model/processes.ts";

/**
 * Asking the system takes ten milliseconds, which a client that reconnects for every call would pay each time. So a server is taken to be
 * another's for this long, and for twice as long each time that it still is.
 */
const [FIRST_TRUST_MS, LONGEST_TRUST_MS] = [1000, 16_000];

/** Tells servers that the run started itself. They run again on replay, so they are part of the program. */
export function ownServers(owners: SocketOwners | undefined, members: () => RunMembers): HostPattern {
  const others = new Map<number, { readonly until: number; readonly trustMs: number }>();
  return ({ host, port }: Endpoint) => {
    const known = others.get(port);
    if (!owners || !isLoopback(host) || performance.now() < (known?.until ?? 0)) return false;
    const listener = owners.listener(port, members());
    const trustMs = known ? Math.min(2 * known.trustMs, LONGEST_TRUST_MS) : FIRST_TRUST_MS;
    if (listener === "other") others.set(port, { until: performance.now() + trustMs, trustMs });
    else others.delete(port);
    return listener === "own";
  };
}
