import { failedChannel, pendingChannel } from "../../../model/channels.ts";
import type { Codecs } from "../../../model/codecs.ts";
import type { Channel, Part } from "../../../model/exchange.ts";
import { failureOf } from "../../../model/failure.ts";
import type { Header, RequestHead } from "../../../model/http.ts";
import type { Peer } from "../../../wire/peer.ts";
import type { Route } from "../../wire-format.ts";
import { Http1Channel } from "./http1-channel.ts";

/**
 * The server's side of one of the program's HTTP/1.1 connections. Connections pair one to one and are never pooled, so
 * the server sees the program's own keep-alive, and a request is never sent twice.
 */
export class ServerLink {
  /** Settles when the program's latest call is over. */
  answering: Promise<void> = Promise.resolve();
  readonly #program: Peer;
  readonly #route: Route;
  readonly #codecs: Codecs;
  #server: Peer | undefined;
  /** Set if the server is a parent proxy. */
  #proxyHeaders: readonly Header[] | undefined;
  #idle = true;

  constructor(program: Peer, route: Route, codecs: Codecs) {
    this.#program = program;
    this.#route = route;
    this.#codecs = codecs;
    this.#server = route.server;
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
    const { server, proxyHeaders } = await this.#route.dialForHttp();
    this.#proxyHeaders = proxyHeaders;
    return server;
  }

  #begin(server: Peer, request: RequestHead, target: string, parts: readonly Part[]): Channel {
    const proxyHeaders = this.#proxyHeaders;
    const head = proxyHeaders
      ? {
          ...request,
          url: target === "*" ? request.url.replace(/\/\*$/, "") : request.url,
          headers: [...request.headers, ...proxyHeaders],
        }
      : { ...request, url: target };
    const channel = Http1Channel.toServer(server, head, this.#codecs, parts);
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
