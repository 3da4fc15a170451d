import type { Environment } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import { parentProxies } from "../proxy/parent-proxy.ts";
import { parseResolveRule } from "../proxy/resolve-rules.ts";
import { Upstream } from "../proxy/upstream.ts";
import { gatherTrust, type Trust } from "./trust.ts";

export interface LiveOptions {
  /** Files of further roots to verify servers against. */
  readonly upstreamCa?: readonly string[];
  /** Rules of the form `host[:port]=addr[:port]`. */
  readonly resolve?: readonly string[];
}

/** The way to real servers that the program would have had without us. */
export function liveUpstream(
  runtime: Runtime,
  env: Environment,
  options: LiveOptions,
): { upstream: Upstream; trust: Trust } {
  const resolve = (options.resolve ?? []).map(parseResolveRule);
  const trust = gatherTrust(runtime, env, options.upstreamCa ?? []);
  const upstream = new Upstream({ network: runtime.network, resolve, parentFor: parentProxies(env), roots: trust.all });
  return { upstream, trust };
}
