import { type Endpoint, formatOrigin, isIpAddress, isLoopback, parseEndpoint, splitUrl } from "../model/address.ts";
import { encodeLatin1 } from "../model/bytes.ts";
import type { BypassReason } from "../model/events.ts";
import type { Outcome } from "../model/exchange.ts";
import { type Failure, failureOf } from "../model/failure.ts";
import { withoutHeaders } from "../model/http.ts";
import { within } from "../model/waiting.ts";
import type { ClientHello } from "../wire/client-hello.ts";
import { type Opening, sniff } from "../wire/sniff.ts";
import type { ConnectionContext } from "./connection-context.ts";
import { requestsOn, serveHttp1 } from "./http1-server.ts";
import { serveHttp2 } from "./http2-server.ts";
import { untrustedAuthority } from "./new-authority.ts";
import { Peer } from "./peer.ts";
import { letProgramJudge } from "./program-judges.ts";
import { type Route, refuseIfNowOwn } from "./route.ts";
import { splice } from "./splice.ts";

const ESTABLISHED = encodeLatin1("HTTP/1.1 200 Connection established\r\n\r\n");
const RESET: Failure = { reason: "reset", message: "the connection was refused" };
const HTTP_PROTOCOLS = ["h2", "http/1.1"];
const HTTP_PORTS = [80, 443];
/** Mail, directories, queues and databases, whose clients start with TLS and name no protocol in it. */
const OTHER_TLS_PORTS = [465, 636, 853, 990, 993, 995, 5671, 6380, 6697, 8883, 9093, 27017];
/** With no server to listen to, a program that is silent this long is taken to be waiting for a greeting. */
const SILENCE_MS = 2000;
const DIRECT_TRY_MS = 500;

/** A CONNECT: finds out what the program speaks through it, and opens up the TLS and HTTP. */
export class Tunnel {
  readonly #context: ConnectionContext;
  readonly #endpoint: Endpoint;
  /** A shim asks on behalf of a plain socket, which would have used no proxy and can be told of a failure. */
  readonly #fromShim: boolean;
  #program: Peer;
  /** Undefined as long as nothing has been dialled. */
  #server: Peer | undefined;
  #serverName: string | undefined;
  #likelyHttp: boolean;
  /** Set while the program is speaking to a server that we couldn't. */
  #judging: Promise<void> | undefined;

  constructor(program: Peer, endpoint: Endpoint, fromShim: boolean, context: ConnectionContext) {
    this.#program = program;
    this.#endpoint = endpoint;
    this.#fromShim = fromShim;
    this.#context = context;
    this.#likelyHttp = HTTP_PORTS.includes(endpoint.port);
  }

  async run(): Promise<void> {
    const { upstream, session, signal } = this.#context;
    const { responder, exemption } = session;
    const endpoint = this.#endpoint;
    const reason = exemption(endpoint);
    const exempt = reason !== undefined && responder.bypass(endpoint, reason);
    const dial = async (): Promise<Outcome> => {
      if (this.#fromShim && !exempt && this.#hasParent) await this.#tryDirect();
      else this.#server = await upstream[reason === "own" ? "direct" : "tunnel"](endpoint, signal);
      if (this.#server && !exempt) refuseIfNowOwn(this.#server, endpoint, this.#context);
      return {};
    };
    const { failure, mayIdle } = await (exempt ? settled(dial) : this.#attempt("tcp", [], dial));
    if (failure) return this.#fail(failure);
    this.#likelyHttp ||= mayIdle === true;
    await this.#program.write(ESTABLISHED);
    await (exempt && this.#server ? splice(this.#program, this.#server) : this.#serve());
  }

  get #hasParent(): boolean {
    const { parentFor } = this.#context.upstream;
    return (parentFor("https", this.#endpoint) ?? parentFor("http", this.#endpoint)) !== undefined;
  }

  /** A plain socket goes direct, unless it turns out to speak HTTP. An outside host may only be reachable by proxy. */
  async #tryDirect(): Promise<void> {
    if (this.#likelyHttp) return;
    const dialling = this.#context.upstream.direct(this.#endpoint, this.#context.signal);
    const connected = isLoopback(this.#endpoint.host) || (await within(DIRECT_TRY_MS, dialling).catch(() => false));
    if (connected) this.#server = await dialling;
  }

  async #fail({ reason }: Failure): Promise<void> {
    if (this.#fromShim) {
      void this.#program.write(encodeLatin1(`HTTP/1.1 502 Bad Gateway\r\nCodeinstances-Failure: ${reason}\r\n\r\n`));
      return this.#program.end();
    }
    // An error status would reach the program as a proxy's error. A handshake that fails is a connection error.
    await this.#program.write(ESTABLISHED);
    await within(SILENCE_MS, this.#program.ready());
    this.#program.end(RESET);
  }

  #attempt(layer: "tcp" | "tls", offered: readonly string[], dial: () => Promise<Outcome>): Promise<Outcome> {
    return this.#context.session.responder.connect({
      endpoint: this.#endpoint,
      layer,
      offered,
      left: new Promise((resolve) => void this.#program.left().then(() => this.#judging ?? resolve())),
      dial: () => settled(dial),
    });
  }

  async #serve(): Promise<void> {
    const opening = await this.#opening();
    if (opening && opening.protocol !== "other" && this.#fromShim && !this.#serverName && this.#hasParent) {
      this.#server?.end();
      this.#server = undefined;
    }
    if (!opening) {
      this.#context.session.responder.bypass(this.#endpoint, "unused");
      this.#program.end(this.#server?.ending);
      this.#server?.end(this.#program.ending);
    } else if (opening.protocol === "http1") await serveHttp1(this.#program, this.#route(), this.#context);
    else if (opening.protocol === "http2") await serveHttp2(this.#program, this.#route(), this.#context);
    else if (opening.protocol === "connect") await this.#serveOwnProxy();
    else if (opening.protocol === "tls" && this.#mayCarryHttp(opening.hello)) await this.#serveTls(opening.hello);
    else await this.#passThrough("not-http");
  }

  /** Undefined if either side leaves before a word is said. */
  async #opening(): Promise<Opening | undefined> {
    const [program, server] = [this.#program, this.#server];
    if (program.connection.protocol === "h2") return { protocol: "http2" };
    if (server) await Promise.race([program.ready(), server.ready()]);
    else if (this.#likelyHttp) await program.ready();
    else if (!(await within(SILENCE_MS, program.ready()))) return { protocol: "other" };
    // An HTTP/2 server sends its settings without waiting, so its speaking first settles nothing yet.
    if (server?.hasInput && server.peek()[3] === 4 && server.peek()[0] === 0) await within(SILENCE_MS, program.ready());
    if (!program.hasInput) return server?.hasInput ? { protocol: "other" } : undefined;
    for (;;) {
      const opening = sniff(program.peek());
      if (opening || program.ending) return opening ?? { protocol: "other" };
      if (!(await within(SILENCE_MS, program.more()))) return { protocol: "other" };
    }
  }

  /** The endpoint is a proxy of the program's choosing, and it is asking that for a tunnel. */
  async #serveOwnProxy(): Promise<void> {
    const { upstream, codecs } = this.#context;
    this.#server?.end();
    for await (const { head } of requestsOn(this.#program, codecs)) {
      const target = parseEndpoint(head.url);
      if (!target) return this.#program.end(RESET);
      const parent = {
        endpoint: this.#endpoint,
        secure: !!this.#serverName,
        headers: withoutHeaders(head.headers, "host"),
      };
      return new Tunnel(this.#program, target, false, { ...this.#context, upstream: upstream.through(parent) }).run();
    }
  }

  #mayCarryHttp({ protocols }: ClientHello): boolean {
    if (this.#serverName) return false;
    if (protocols.length === 0) return !OTHER_TLS_PORTS.includes(this.#endpoint.port);
    return protocols.some((protocol) => protocol === "h2" || protocol.startsWith("http/1."));
  }

  async #serveTls(hello: ClientHello): Promise<void> {
    const { upstream, session, signal } = this.#context;
    const { authority, responder } = session;
    const offered = hello.protocols.filter((protocol) => HTTP_PROTOCOLS.includes(protocol));
    const serverName = hello.serverName ?? this.#endpoint.host;
    const identity = authority.identityFor(serverName);
    const { failure, protocol } = await this.#attempt("tls", offered, async () => {
      const plain = this.#server ?? (await upstream.tunnel(this.#endpoint, signal));
      try {
        this.#server = await upstream.secure(plain, serverName, offered);
        return { protocol: this.#server.connection.protocol };
      } catch (error) {
        const { reason, message } = failureOf(error);
        // A broken connection says nothing about trust, and a second try would hide it from the program.
        if (reason === "reset" || reason === "closed") return { failure: { reason: "tls", message } };
        const { accepted, finished } = letProgramJudge(this.#program, this.#endpoint, this.#context);
        this.#judging = finished;
        return (await accepted) ? {} : { failure: { reason: reason === "certificate" ? reason : "tls", message } };
      }
    });
    if (this.#judging) return this.#judging;
    if (failure && failure.reason !== "certificate") return this.#program.end(RESET);
    const shown = await (failure ? (await untrustedAuthority()).identityFor(serverName) : identity);
    try {
      this.#program = new Peer(await this.#program.connection.acceptTls(shown, protocol, this.#program.take()));
    } catch (error) {
      if (!failure && failureOf(error).reason !== "closed") responder.bypass(this.#endpoint, "rejected");
      return this.#program.end(RESET);
    }
    this.#serverName = serverName;
    await this.#serve();
  }

  async #passThrough(reason: BypassReason): Promise<void> {
    const { session, upstream, signal } = this.#context;
    if (!session.responder.bypass(this.#endpoint, reason)) return this.#program.end(RESET);
    const { failure } = await settled(async () => {
      if (this.#server) return {};
      const plain = await upstream[this.#fromShim ? "direct" : "tunnel"](this.#endpoint, signal);
      this.#server = this.#serverName ? await upstream.secure(plain, this.#serverName, []) : plain;
      return {};
    });
    if (this.#server && !failure) await splice(this.#program, this.#server);
    else this.#program.end(RESET);
  }

  #route(): Route {
    const [endpoint, serverName] = [this.#endpoint, this.#serverName];
    const urlOf = (authority: string | undefined, target: string): string => {
      if (splitUrl(target)) return target;
      // A program that looked the name up itself connects by address, which may be another one tomorrow.
      const host = (isIpAddress(endpoint.host) && parseEndpoint(authority ?? "", 0)?.host) || endpoint.host;
      return formatOrigin(serverName ? "https" : "http", { ...endpoint, host }) + target.replace(/^\/?/, "/");
    };
    return { endpoint, serverName, server: this.#server, urlOf };
  }
}

function settled(dial: () => Promise<Outcome>): Promise<Outcome> {
  return dial().catch((error: unknown) => ({ failure: failureOf(error) }));
}
