import { type Endpoint, isLoopback } from "../model/address.ts";
import type { HostPattern } from "../model/host-pattern.ts";
import type { RunMembers, SocketOwners } from "../model/processes.ts";

/** Asking the system takes milliseconds, which a client that reconnects for every call would pay each time. */
const OTHER_LISTENER_MS = 1000;

/** Tells servers that the run started itself. They run again on replay, so they are part of the program. */
export function ownServers(owners: SocketOwners | undefined, members: () => RunMembers): HostPattern {
  const knownOtherUntil = new Map<number, number>();
  return ({ host, port }: Endpoint) => {
    if (!owners || !isLoopback(host) || performance.now() < (knownOtherUntil.get(port) ?? 0)) return false;
    const listener = owners.listener(port, members());
    if (listener === "other") knownOtherUntil.set(port, performance.now() + OTHER_LISTENER_MS);
    return listener === "own";
  };
}
