import { isLoopback, isUnixSocket } from "../model/address.ts";
import { NetworkError } from "../model/failure.ts";
import type { Network } from "../model/network.ts";
import type { Environment } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import { parentProxies } from "../proxy/parent-proxy.ts";
import { parseResolveRule } from "../proxy/resolve-rules.ts";
import { Upstream } from "../proxy/upstream.ts";
import type { SessionSettings } from "./settings.ts";
import { gatherTrust, NO_TRUST, type Trust } from "./trust.ts";

/** Which servers a session can reach, and whose certificates it accepts. */
export interface ServerAccess {
  readonly upstream: Upstream;
  readonly trust: Trust;
  /** No server outside this machine can be reached. */
  readonly offline: boolean;
}

/** The way to real servers that a program with this environment would have had without us. */
export function liveAccess(runtime: Runtime, env: Environment, settings: SessionSettings): ServerAccess {
  const resolve = settings.resolve.map(parseResolveRule);
  const trust = gatherTrust(runtime, env, settings.upstreamCa);
  const upstream = new Upstream({ network: runtime.network, resolve, parentFor: parentProxies(env), roots: trust.all });
  return { upstream, trust, offline: false };
}

/** All the network that an offline session is given: loopback and Unix sockets, for the run's own servers. */
export function offlineAccess(runtime: Runtime, env: Environment, hasOwnServers: boolean): ServerAccess {
  const trust = hasOwnServers ? gatherTrust(runtime, env, []) : NO_TRUST;
  const connect: Network["connect"] = (endpoint, signal) =>
    isLoopback(endpoint.host) || isUnixSocket(endpoint)
      ? runtime.network.connect(endpoint, signal)
      : Promise.reject(new NetworkError("unreachable", "an offline run never dials out"));
  const network = { connect, lookup: async (): Promise<string[]> => [] };
  const upstream = new Upstream({ network, resolve: [], parentFor: () => undefined, roots: trust.all });
  return { upstream, trust, offline: true };
}
