import { isLoopback } from "../model/address.ts";
import { NetworkError } from "../model/failure.ts";
import type { Network } from "../model/network.ts";
import type { Environment } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import { Upstream } from "../proxy/upstream.ts";
import { gatherTrust, NO_TRUST, type Trust } from "./trust.ts";

/** All the network that an offline run's proxy is given: loopback, for the run's own servers. */
export function offlineUpstream(
  runtime: Runtime,
  env: Environment,
  hasOwnServers: boolean,
): { upstream: Upstream; trust: Trust; offline: true } {
  const trust = hasOwnServers ? gatherTrust(runtime, env, []) : NO_TRUST;
  const connect: Network["connect"] = (endpoint, signal) =>
    isLoopback(endpoint.host)
      ? runtime.network.connect(endpoint, signal)
      : Promise.reject(new NetworkError("unreachable", "an offline run never dials out"));
  const network = { connect, lookup: async (): Promise<string[]> => [] };
  return {
    upstream: new Upstream({ network, resolve: [], parentFor: () => undefined, roots: trust.all }),
    trust,
    offline: true,
  };
}
