import { type Endpoint, splitUrl } from "../model/address.ts";
import type { Channel, Part } from "../model/exchange.ts";
import { failureOf } from "../model/failure.ts";
import type { RequestHead } from "../model/http.ts";
import { Http1Channel } from "./http1-channel.ts";
import type { ParentProxy } from "./parent-proxy.ts";
import type { Peer } from "./peer.ts";
import type { Upstream } from "./upstream.ts";

export interface LinkOptions {
  readonly upstream: Upstream;
  readonly endpoint: Endpoint;
  /** Set when the server is reached over TLS. */
  readonly serverName?: string;
  /** Aborted when the program's connection has ended. */
  readonly signal: AbortSignal;
  /** A connection that is already made. */
  readonly server?: Peer;
  /** The server hung up between calls. */
  onIdleClose(): void;
}

/**
 * The server's side of one of the program's connections. Connections pair one to one and are never pooled, so the
 * server sees the program's own keep-alive, and a request is never sent twice.
 */
export class ServerLink {
  readonly #options: LinkOptions;
  #server: Peer | undefined;
  #parent: ParentProxy | undefined;
  #idle = true;

  constructor(options: LinkOptions) {
    this.#options = options;
    this.#server = options.server;
    if (options.server) this.#watchWhileIdle(options.server);
  }

  /** `target` is the request target for a server that is reached directly. */
  forward(request: RequestHead, parts: readonly Part[], target = splitUrl(request.url)?.target ?? "/"): Channel {
    this.#idle = false;
    if (this.#server && !this.#server.ending && !this.#server.hasInput)
      return this.#begin(this.#server, request, parts, target);
    this.close();
    const opening = this.#open().then(
      (server) => this.#begin(server, request, parts, target),
      (error: unknown) => failedChannel(error),
    );
    return {
      read: async () => (await opening).read(),
      write: async (later) => (await opening).write(later),
    };
  }

  close(): void {
    this.#server?.end();
    this.#server = undefined;
  }

  async #open(): Promise<Peer> {
    const { upstream, endpoint, serverName, signal } = this.#options;
    if (serverName) return upstream.secure(await upstream.tunnel(endpoint, signal), serverName, ["http/1.1"]);
    this.#parent = upstream.parentFor("http", endpoint);
    return this.#parent ? upstream.parent(this.#parent, signal) : upstream.direct(endpoint, signal);
  }

  #begin(server: Peer, request: RequestHead, parts: readonly Part[], target: string): Channel {
    const head = this.#parent
      ? { ...request, headers: [...request.headers, ...this.#parent.headers] }
      : { ...request, url: target };
    const channel = Http1Channel.toServer(server, head, parts);
    this.#server = server;
    void channel.finished.then(() => {
      if (channel.reusable) this.#watchWhileIdle(server);
      else this.#server = undefined;
    });
    return channel;
  }

  #watchWhileIdle(server: Peer): void {
    this.#idle = true;
    void server.ready().then(() => {
      if (!this.#idle || this.#server !== server) return;
      this.close();
      this.#options.onIdleClose();
    });
  }
}

function failedChannel(error: unknown): Channel {
  const unread = [{ kind: "failure", ...failureOf(error) } as const];
  return { read: async () => unread.splice(0), write: async () => {} };
}
