import { type Endpoint, formatOrigin, isIpAddress, parseEndpoint, splitUrl } from "../model/address.ts";
import { concatBytes, encodeLatin1 } from "../model/bytes.ts";
import type { BypassReason } from "../model/events.ts";
import type { Outcome, Responder } from "../model/exchange.ts";
import { type Failure, failureOf } from "../model/failure.ts";
import { headerValue, type RequestHead } from "../model/http.ts";
import { deferred } from "../model/waiting.ts";
import { type ClientHello, encryptedSize } from "../wire/client-hello.ts";
import { type Opening, sniff } from "../wire/sniff.ts";
import type { Authority } from "./authority.ts";
import { answerRequest, readRequest } from "./http1-server.ts";
import { Peer } from "./peer.ts";
import { ServerLink } from "./server-link.ts";
import { splice } from "./splice.ts";
import type { Upstream } from "./upstream.ts";

export interface TunnelContext {
  readonly responder: Responder;
  readonly upstream: Upstream;
  readonly authority: Authority;
  /** An authority that the program doesn't trust. */
  stranger(): Promise<Authority>;
  /** Aborted when the program's connection has ended. */
  readonly signal: AbortSignal;
}

const ESTABLISHED = encodeLatin1("HTTP/1.1 200 Connection established\r\n\r\n");
const RESET: Failure = { reason: "reset", message: "the connection was refused" };

/** A client that turns a certificate down sends at most the handshake's last message and an alert. */
const REFUSAL_BYTES = 96;

/** A CONNECT: finds out what the program speaks through it, and opens up the TLS and HTTP. */
export class Tunnel {
  readonly #context: TunnelContext;
  readonly #endpoint: Endpoint;
  #program: Peer;
  /** Undefined as long as nothing has been dialled. */
  #server: Peer | undefined;
  #serverName: string | undefined;
  /** Set while the program is speaking to a server that we couldn't. */
  #judging: Promise<void> | undefined;

  constructor(program: Peer, endpoint: Endpoint, context: TunnelContext) {
    this.#program = program;
    this.#endpoint = endpoint;
    this.#context = context;
  }

  async run(): Promise<void> {
    const { failure } = await this.#attempt("tcp", [], async () => {
      this.#server = await this.#context.upstream.tunnel(this.#endpoint, this.#context.signal);
      return {};
    });
    // An error status would reach the program as a proxy's error. A handshake that fails is a connection error.
    await this.#program.write(ESTABLISHED);
    if (!failure) return this.#serve();
    await this.#program.ready();
    this.#program.end(RESET);
  }

  #attempt(layer: "tcp" | "tls", offered: readonly string[], dial: () => Promise<Outcome>): Promise<Outcome> {
    return this.#context.responder.connect({
      endpoint: this.#endpoint,
      layer,
      offered,
      left: new Promise((resolve) => void this.#program.left().then(() => this.#judging ?? resolve())),
      dial: () => dial().catch((error: unknown) => ({ failure: failureOf(error) })),
    });
  }

  async #serve(): Promise<void> {
    const opening = await this.#opening();
    if (!opening) {
      this.#program.end(this.#server?.ending);
      this.#server?.end(this.#program.ending);
    } else if (opening.protocol === "http1") await this.#serveHttp1();
    else if (opening.protocol === "tls" && !this.#serverName) await this.#serveTls(opening.hello);
    else await this.#passThrough("not-http");
  }

  /** Undefined if either side leaves before a word is said. */
  async #opening(): Promise<Opening | undefined> {
    const [program, server] = [this.#program, this.#server];
    await Promise.race(server ? [program.ready(), server.ready()] : [program.ready()]);
    if (!program.hasInput) return server?.hasInput ? { protocol: "other" } : undefined;
    for (;;) {
      const opening = sniff(program.peek());
      if (opening || program.ending) return opening ?? { protocol: "other" };
      await program.more();
    }
  }

  async #serveTls(hello: ClientHello): Promise<void> {
    const { upstream, authority, responder, stranger } = this.#context;
    const offered = hello.protocols.filter((protocol) => protocol === "http/1.1");
    const serverName = hello.serverName ?? this.#endpoint.host;
    const identity = authority.identityFor(serverName);
    const { failure, protocol } = await this.#attempt("tls", offered, async () => {
      try {
        const plain = this.#server ?? (await upstream.tunnel(this.#endpoint, this.#context.signal));
        this.#server = await upstream.secure(plain, serverName, offered);
        return { protocol: this.#server.connection.protocol };
      } catch (error) {
        const accepted = deferred<boolean>();
        this.#judging = this.#letProgramJudge(accepted.resolve);
        const { reason, message } = failureOf(error);
        return (await accepted.promise)
          ? {}
          : { failure: { reason: reason === "certificate" ? reason : "tls", message } };
      }
    });
    if (this.#judging) return this.#judging;
    if (failure && failure.reason !== "certificate") return this.#program.end(failure);
    const shown = await (failure ? (await stranger()).identityFor(serverName) : identity);
    try {
      this.#program = new Peer(await this.#program.connection.acceptTls(shown, protocol, this.#program.take()));
    } catch (error) {
      if (!failure && failureOf(error).reason !== "closed") responder.bypass(this.#endpoint, "rejected");
      return this.#program.end(RESET);
    }
    this.#serverName = serverName;
    await this.#serve();
  }

  /**
   * Our handshake with the server failed, but the program may trust what we don't. It gets the real server, untouched,
   * and so fails or succeeds exactly as it would without us.
   */
  async #letProgramJudge(onVerdict: (accepted: boolean) => void): Promise<void> {
    const { upstream, responder, signal } = this.#context;
    let sent: Uint8Array[] | undefined = [];
    try {
      await splice(this.#program, await upstream.tunnel(this.#endpoint, signal), (bytes) => {
        if (!bytes) return onVerdict(false);
        sent?.push(bytes);
        if (!sent || encryptedSize(concatBytes(sent)) <= REFUSAL_BYTES) return;
        sent = undefined;
        responder.bypass(this.#endpoint, "untrusted");
        onVerdict(true);
      });
    } catch (error) {
      this.#program.end(failureOf(error));
    }
    onVerdict(false);
  }

  async #passThrough(reason: BypassReason): Promise<void> {
    const { responder, upstream, signal } = this.#context;
    if (!responder.bypass(this.#endpoint, reason)) return this.#program.end(RESET);
    if (!this.#server) {
      const plain = await upstream.tunnel(this.#endpoint, signal);
      this.#server = this.#serverName ? await upstream.secure(plain, this.#serverName, []) : plain;
    }
    await splice(this.#program, this.#server);
  }

  async #serveHttp1(): Promise<void> {
    const { responder, upstream, signal } = this.#context;
    const program = this.#program;
    let answering: Promise<unknown> = Promise.resolve();
    const link = new ServerLink({
      upstream,
      signal,
      endpoint: this.#endpoint,
      serverName: this.#serverName,
      server: this.#server,
      onIdleClose: () => void answering.then(() => program.hasInput || program.end()),
    });
    for (let arrived = await readRequest(program); arrived; arrived = await readRequest(program)) {
      const { head } = arrived;
      const request = { ...head, url: this.#urlOf(head) };
      answering = answerRequest(responder, request, arrived, (parts) => link.forward(request, parts, head.url));
      if (!(await answering)) break;
    }
    link.close();
  }

  #urlOf({ url: target, headers }: RequestHead): string {
    if (splitUrl(target)) return target;
    // A program that looked the name up itself connects by address, which may be another one tomorrow.
    const named = isIpAddress(this.#endpoint.host) && parseEndpoint(headerValue(headers, "host") ?? "", 0);
    const endpoint = named ? { host: named.host, port: this.#endpoint.port } : this.#endpoint;
    return (
      formatOrigin(this.#serverName ? "https" : "http", endpoint) + (target.startsWith("/") ? target : `/${target}`)
    );
  }
}
