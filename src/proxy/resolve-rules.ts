import { type Endpoint, parseEndpoint } from "../model/address.ts";
import { wrongText } from "../model/errors.ts";

export interface ResolveRule {
  /** `*` stands for any host. */
  readonly host: string;
  readonly port: number | undefined;
  readonly toHost: string;
  readonly toPort: number | undefined;
}

const ANY_PORT = -1;

/** Reads `host[:port]=addr[:port]`, or curl's `host:port:addr`. */
export function parseResolveRule(text: string): ResolveRule {
  const [, from = "", to = ""] = /^([^=]+)=(.+)$/.exec(text.trim()) ?? /^([^:]+:\d+):(.+)$/.exec(text.trim()) ?? [];
  const wildcard = /^\*(:|$)/.test(from);
  const source = parseEndpoint(wildcard ? from.replace("*", "any") : from, ANY_PORT);
  const target = parseEndpoint(to, ANY_PORT) ?? parseEndpoint(`[${to}]`, ANY_PORT);
  if (!source || !target || (!to.startsWith("[") && target.host.split(":").length === 2)) {
    throw wrongText("resolve", "host[:port]=addr[:port]", text);
  }
  return {
    host: wildcard ? "*" : source.host,
    port: source.port === ANY_PORT ? undefined : source.port,
    toHost: target.host,
    toPort: target.port === ANY_PORT ? undefined : target.port,
  };
}

/** The most specific rule wins: a name before `*`, then a port before none. */
export function resolveEndpoint(rules: readonly ResolveRule[], endpoint: Endpoint): Endpoint {
  for (const host of [endpoint.host, "*"]) {
    for (const port of [endpoint.port, undefined]) {
      const rule = rules.find((candidate) => candidate.host === host && candidate.port === port);
      if (rule) return { host: rule.toHost, port: rule.toPort ?? endpoint.port };
    }
  }
  return endpoint;
}
