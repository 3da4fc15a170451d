import { type Endpoint, formatEndpoint, isUnixSocket, PLACEHOLDER_ADDRESS } from "../model/address.ts";
import type { ClientPolicy } from "../model/client-policy.ts";
import { NetworkError } from "../model/failure.ts";
import type { Network } from "../model/network.ts";
import { encodeRequestHead } from "../wire/http1-encoder.ts";
import { Http1Parser } from "../wire/http1-parser.ts";
import { Peer } from "../wire/peer.ts";
import type { ParentProxy, ParentProxyFinder } from "./parent-proxy.ts";
import { type ResolveRule, resolveEndpoint } from "./resolve-rules.ts";

export interface UpstreamSettings {
  readonly network: Pick<Network, "connect" | "lookup">;
  readonly resolve: readonly ResolveRule[];
  readonly parentFor: ParentProxyFinder;
  /** PEM roots that servers are verified against. */
  readonly roots: string;
  /** What one client demands of its server, where that is known. */
  readonly client?: ClientPolicy;
  /** Offered in a TLS handshake for which none are given. */
  readonly protocols?: readonly string[];
  /** Readies a new connection for TLS that starts inside a protocol. */
  prelude?(server: Peer): Promise<void>;
}

/** The way to real servers. Connections last until their signal is aborted; failures are `NetworkError`s. */
export class Upstream {
  readonly parentFor: ParentProxyFinder;
  readonly #options: UpstreamSettings;

  constructor(options: UpstreamSettings) {
    this.#options = options;
    this.parentFor = (scheme, endpoint) => (isUnixSocket(endpoint) ? undefined : options.parentFor(scheme, endpoint));
  }

  /** The same, for a program that has chosen a proxy of its own. */
  through(parent: ParentProxy): Upstream {
    return this.with({ parentFor: () => parent });
  }

  /** The same, for a connection that has turned out to need something else. */
  with(changes: Partial<UpstreamSettings>): Upstream {
    return new Upstream({ ...this.#options, ...changes });
  }

  async lookup(host: string): Promise<string[]> {
    const { network, resolve } = this.#options;
    const rule =
      resolve.find((candidate) => candidate.host === host) ?? resolve.find((candidate) => candidate.host === "*");
    const addresses = await network.lookup(rule?.toHost ?? host);
    // Behind a proxy, outside names often don't resolve, and a program that saw that proxy would never have asked.
    return addresses.length === 0 && this.parentFor("https", { host, port: 443 }) ? [PLACEHOLDER_ADDRESS] : addresses;
  }

  async direct(endpoint: Endpoint, signal: AbortSignal): Promise<Peer> {
    return this.#readied(await this.#connect(endpoint, signal));
  }

  async #readied(server: Peer): Promise<Peer> {
    await this.#options.prelude?.(server);
    return server;
  }

  async #connect(endpoint: Endpoint, signal: AbortSignal): Promise<Peer> {
    const { network, resolve } = this.#options;
    return new Peer(
      await network.connect(isUnixSocket(endpoint) ? endpoint : resolveEndpoint(resolve, endpoint), signal),
    );
  }

  async parent({ endpoint, secure }: ParentProxy, signal: AbortSignal): Promise<Peer> {
    const peer = await this.#connect(endpoint, signal);
    const { roots } = this.#options;
    return secure
      ? new Peer(await peer.connection.startTls({ serverName: endpoint.host, protocols: [], roots }))
      : peer;
  }

  /** A byte stream to the endpoint, through the parent proxy if there is one for it. */
  async tunnel(endpoint: Endpoint, signal: AbortSignal): Promise<Peer> {
    const parent = this.parentFor("https", endpoint);
    if (!parent) return this.direct(endpoint, signal);
    const peer = await this.parent(parent, signal);
    const url = formatEndpoint(endpoint);
    void peer.write(
      encodeRequestHead({ method: "CONNECT", url, version: "1.1", headers: [["Host", url], ...parent.headers] }),
    );
    const status = await readFinalStatus(peer);
    if (status !== undefined && status < 300) return this.#readied(peer);
    peer.end();
    const answer = status === undefined ? "gave no answer" : `answered ${status}`;
    throw new NetworkError("unreachable", `the proxy at ${formatEndpoint(parent.endpoint)} ${answer} for ${url}`);
  }

  async secure(peer: Peer, serverName: string, offered: readonly string[]): Promise<Peer> {
    const { client } = this.#options;
    const protocols = offered.length > 0 ? offered : (this.#options.protocols ?? []);
    const roots = client?.roots ?? this.#options.roots;
    return new Peer(await peer.connection.startTls({ serverName, protocols, roots, tolerates: client?.tolerates }));
  }
}

async function readFinalStatus(peer: Peer): Promise<number | undefined> {
  const parser = new Http1Parser("CONNECT");
  for (await peer.ready(); peer.hasInput && !parser.done; await peer.ready()) {
    const parts = parser.feed(peer.take());
    peer.unread(parser.leftover);
    for (const part of parts) if (part.kind === "response" && part.status >= 200) return part.status;
    if (parser.done) break;
  }
  return undefined;
}
