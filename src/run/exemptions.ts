import { type Endpoint, isLoopback } from "../model/address.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { type HostPattern, parseHostPattern } from "../model/host-pattern.ts";
import type { RunMembers, SocketOwners } from "../model/processes.ts";

const THIS_MACHINE = ["localhost", "127.0.0.1", "::1"];
/** Asking the system takes milliseconds, which a client that reconnects for every call would pay each time. */
const OTHER_LISTENER_MS = 1000;

/** The hosts that a user listed with a flag. The names of this machine stand for each other. */
export function listedHosts(flag: string, texts: readonly string[]): HostPattern {
  const patterns = texts.map((text) => {
    const pattern = parseHostPattern(text);
    if (!pattern) throw new CodeInstancesError("usage", `--${flag} takes HOST or HOST:PORT, not "${text}"`);
    return pattern;
  });
  return ({ host, port }) =>
    (THIS_MACHINE.includes(host) ? THIS_MACHINE : [host]).some((name) =>
      patterns.some((matches) => matches({ host: name, port })),
    );
}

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
