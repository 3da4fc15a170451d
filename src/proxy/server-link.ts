import { failedChannel, pendingChannel } from "../model/channels.ts";
import type { Channel, Part } from "../model/exchange.ts";
import { failureOf } from "../model/failure.ts";
import type { RequestHead } from "../model/http.ts";
import type { ConnectionContext } from "./connection-context.ts";
import { Http1Channel } from "./http1-channel.ts";
import type { ParentProxy } from "./parent-proxy.ts";
import type { Peer } from "./peer.ts";
import { type Route, refuseIfNowOwn } from "./route.ts";

export interface Destination extends Omit<Route, "urlOf"> {
  /** Never through a parent proxy. */
  readonly direct?: boolean;
}

/**
 * The server's side of one of the program's HTTP/1.1 connections. Connections pair one to one and are never pooled, so
 * the server sees the program's own keep-alive, and a request is never sent twice.
 */
export class ServerLink {
  /** Settles when the program's latest call is over. */
  answering: Promise<void> = Promise.resolve();
  readonly #program: Peer;
  readonly #destination: Destination;
  readonly #context: ConnectionContext;
  #server: Peer | undefined;
  #parent: ParentProxy | undefined;
  #idle = true;

  constructor(program: Peer, destination: Destination, context: ConnectionContext) {
    this.#program = program;
    this.#destination = destination;
    this.#context = context;
    this.#server = destination.server;
  }

  forward(request: RequestHead, target: string, parts: readonly Part[]): Channel {
    this.#idle = false;
    const server = this.#server;
    if (server && !server.ending && !server.hasInput) return this.#begin(server, request, target, parts);
    this.close();
    return pendingChannel(
      this.#open().then(
        (opened) => this.#begin(opened, request, target, parts),
        (error: unknown) => failedChannel(failureOf(error)),
      ),
    );
  }

  close(): void {
    this.#server?.end();
    this.#server = undefined;
  }

  async #open(): Promise<Peer> {
    const { upstream, signal } = this.#context;
    const { endpoint, serverName, direct } = this.#destination;
    if (serverName) {
      return upstream.secure(await upstream[direct ? "direct" : "tunnel"](endpoint, signal), serverName, ["http/1.1"]);
    }
    this.#parent = direct ? undefined : upstream.parentFor("http", endpoint);
    if (this.#parent) return upstream.parent(this.#parent, signal);
    const server = await upstream.direct(endpoint, signal);
    return direct ? server : refuseIfNowOwn(server, endpoint, this.#context);
  }

  #begin(server: Peer, request: RequestHead, target: string, parts: readonly Part[]): Channel {
    const parent = this.#parent;
    const head = parent
      ? {
          ...request,
          url: target === "*" ? request.url.replace(/\/\*$/, "") : request.url,
          headers: [...request.headers, ...parent.headers],
        }
      : { ...request, url: target };
    const channel = Http1Channel.toServer(server, head, this.#context.codecs, parts);
    this.#server = server;
    void channel.finished.then(() => {
      if (channel.reusable) void this.#mirrorIdleClose(server);
      else this.#server = undefined;
    });
    return channel;
  }

  /** When the server hangs up between calls, so do we. */
  async #mirrorIdleClose(server: Peer): Promise<void> {
    this.#idle = true;
    await server.ready();
    if (!this.#idle || this.#server !== server) return;
    this.close();
    const { answering } = this;
    await answering;
    if (answering === this.answering && !this.#program.hasInput) this.#program.end();
  }
}
