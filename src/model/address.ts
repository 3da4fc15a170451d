export interface Endpoint {
  /** A lower-case name, an IP literal without brackets, or `unix:PATH` with the port 0. */
  readonly host: string;
  readonly port: number;
}

/** An absolute URL cut into pieces, without the rewriting of the path that `URL` does. */
export interface SplitUrl extends Endpoint {
  readonly scheme: string;
  readonly authority: string;
  /** The path and query. */
  readonly target: string;
}

const DEFAULT_PORTS: Readonly<Record<string, number>> = { http: 80, https: 443 };

/** Stands for a name whose address we don't know. It is reserved for documentation, and shims connect by name anyway. */
export const PLACEHOLDER_ADDRESS = "192.0.2.1";

export function isUnixSocket({ host }: Pick<Endpoint, "host">): boolean {
  return /^unix:[/@]/.test(host);
}

/** An abstract socket's name starts with `@`. */
export function socketPathOf({ host }: Endpoint): string {
  return host.slice("unix:".length);
}

export function formatEndpoint({ host, port }: Endpoint): string {
  if (isUnixSocket({ host })) return host;
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** Reads `host:port`, `unix:PATH`, or a bare host when there is a default port. */
export function parseEndpoint(text: string, defaultPort?: number): Endpoint | undefined {
  if (isUnixSocket({ host: text })) return { host: text, port: 0 };
  const match = /^(?:\[([0-9a-f:.]+(?:%[\w.-]+)?)\]|([\w.~-]+))(?::(\d{0,5}))?$/i.exec(text);
  const host = match?.[1] ?? match?.[2];
  const port = match?.[3] ? Number(match[3]) : defaultPort;
  if (host === undefined || port === undefined || port > 65535) return undefined;
  return { host: host.toLowerCase(), port };
}

export function splitUrl(url: string): SplitUrl | undefined {
  const match = /^([a-z][a-z0-9+.-]*):\/\/(?:[^/?#]*@)?([^/?#]*)(.*)$/is.exec(url);
  if (!match) return undefined;
  const [, written = "", authority = "", rest = ""] = match;
  const scheme = written.toLowerCase();
  const endpoint = scheme.endsWith("+unix") ? socketIn(authority) : parseEndpoint(authority, DEFAULT_PORTS[scheme]);
  const target = rest.startsWith("/") ? rest : `/${rest}`;
  // Spelt out: on Node 20, a spread that adds fields takes microseconds, and each call comes here several times.
  return endpoint && { host: endpoint.host, port: endpoint.port, scheme, authority, target };
}

function socketIn(authority: string): Endpoint | undefined {
  return parseEndpoint(`unix:${new URLSearchParams(`path=${authority}`).get("path")}`);
}

/** `scheme://host[:port]`, leaving out the scheme's own port. A Unix socket's path is encoded in the host's place. */
export function formatOrigin(scheme: string, endpoint: Endpoint): string {
  if (isUnixSocket(endpoint)) return `${scheme}+unix://${encodeURIComponent(socketPathOf(endpoint))}`;
  const authority = formatEndpoint(endpoint);
  return `${scheme}://${endpoint.port === DEFAULT_PORTS[scheme] ? authority.replace(/:\d+$/, "") : authority}`;
}

export function isIpAddress(host: string): boolean {
  return (host.includes(":") && !isUnixSocket({ host })) || /^\d{1,3}(\.\d{1,3}){3}$/.test(host);
}

export function isLoopback(host: string): boolean {
  if (host === "localhost" || host.endsWith(".localhost")) return true;
  return isIpAddress(host) && /^(127\.|::1$|::ffff:127\.|0\.0\.0\.0$|::$)/.test(host);
}
