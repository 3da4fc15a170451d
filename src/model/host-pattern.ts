import { type Endpoint, isIpAddress, isUnixSocket, parseEndpoint } from "./address.ts";
import { wrongText } from "./errors.ts";

export interface HostPattern {
  (endpoint: Endpoint): boolean;
  /** As the user wrote them, for a list of hosts. */
  readonly texts?: readonly string[];
}

const ANY_PORT = -1;
const THIS_MACHINE = ["localhost", "127.0.0.1", "::1"];

/**
 * Reads a pattern as `NO_PROXY` writes them: `*`, an address, an IPv4 range such as `10.0.0.0/8`, or a name, which
 * covers its subdomains too. A name or address may have a port. A Unix socket is given by its absolute path.
 */
export function parseHostPattern(text: string): HostPattern | undefined {
  const pattern = text.trim();
  if (pattern === "*") return () => true;
  const socket = pattern.startsWith("/") ? `unix:${pattern}` : pattern;
  if (isUnixSocket({ host: socket })) return ({ host }) => host === socket;
  const [, network, bits] = /^(\d+\.\d+\.\d+\.\d+)\/(\d\d?)$/.exec(pattern) ?? [];
  if (network !== undefined) {
    const prefixOf = (address: string): number => Math.floor(ipv4Number(address) / 2 ** (32 - Number(bits)));
    return ({ host }) => isIpAddress(host) && prefixOf(host) === prefixOf(network);
  }
  const bareIpv6 = !pattern.startsWith("[") && pattern.split(":").length > 2;
  const wanted = parseEndpoint(bareIpv6 ? `[${pattern}]` : pattern.replace(/^\*?\./, ""), ANY_PORT);
  if (!wanted) return undefined;
  return ({ host, port }) =>
    (wanted.port === ANY_PORT || wanted.port === port) &&
    (host === wanted.host || (!isIpAddress(host) && host.endsWith(`.${wanted.host}`)));
}

/** The hosts that a user listed in an option. The names of this machine stand for each other. */
export function listedHosts(option: string, texts: readonly string[]): HostPattern {
  const patterns = texts.map((text) => {
    const pattern = parseHostPattern(text);
    if (!pattern) throw wrongText(option, "HOST or HOST:PORT", text);
    return pattern;
  });
  const isListed: HostPattern = ({ host, port }) =>
    (THIS_MACHINE.includes(host) ? THIS_MACHINE : [host]).some((name) =>
      patterns.some((matches) => matches({ host: name, port })),
    );
  return Object.assign(isListed, { texts });
}

function ipv4Number(address: string): number {
  return address.split(".").reduce((value, byte) => value * 256 + Number(byte), 0);
}
