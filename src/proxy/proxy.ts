import { randomHex } from "../model/bytes.ts";
import { systemClock } from "../model/clock.ts";
import type { Codecs } from "../model/codecs.ts";
import { failureOf } from "../model/failure.ts";
import { headerValue, type RequestHead } from "../model/http.ts";
import type { Connection, Listener, Network } from "../model/network.ts";
import { within } from "../model/waiting.ts";
import { Peer } from "../wire/peer.ts";
import type { ConnectionContext, ServedSession } from "./connection-context.ts";
import { serveFrontDoor } from "./front-door.ts";
import { basicCredential } from "./parent-proxy.ts";
import { isHeldUp } from "./tunnel/splice.ts";

/** How a session's clients reach the proxy. */
export interface ProxyAccess {
  /** Names the session in a `Codeinstances-Session` header. It is also the password in the credential. */
  readonly id: string;
  /** With the session's credential in it. */
  readonly url: string;
  readonly port: number;
  /** The credential as a `Proxy-Authorization` value. */
  readonly authorization: string;
  /** A port of the session's own, for clients that can't send a credential. It serves only the run's processes. */
  readonly openPort: number | undefined;
  /** The PEM certificate that the clients must trust. */
  readonly certificate: string;
  /** Stops serving the session, and ends its connections. The other sessions carry on. */
  close(): Promise<void>;
}

/** All of a `ProxyAccess` that can outlast its session. */
export type ProxyAddress = Omit<ProxyAccess, "certificate" | "close">;

/** A connection from a client. */
interface Client {
  /** Set by a protocol whose clients needn't wait for an answer. */
  isDelivering?: () => boolean;
  readonly program: Peer;
  /** Aborting it ends the connections to servers that were made for this client. */
  readonly servers: AbortController;
  /** Set by the credential in its latest request to the proxy. */
  context: ConnectionContext | undefined;
  /** Undefined once the connection has ended. */
  serving: Promise<void> | undefined;
  graceTimer: ReturnType<typeof setTimeout> | undefined;
}

type ServeDoor = Parameters<ConnectionContext["openDoor"]>[1];

/** Long enough for a request that the program didn't wait for to leave our buffers. */
const SERVER_GRACE_MS = 5000;
/** How long closing waits for the connections of a program that has just ended to be read to their end. */
const CLOSING_MS = 500;
/** Without us, the kernel would go on sending what an ended program wrote. So a slow server gets this long to take it. */
const DELIVERY_MS = 30_000;

/** One listening port that serves any number of sessions. A connection's credential says which one it belongs to. */
export class ProxyServer {
  readonly #network: Network;
  readonly #codecs: Codecs;
  /** By `Proxy-Authorization` value. A lookup by hash takes no longer for a guess that is nearly right. */
  readonly #sessions = new Map<string, ServedSession>();
  readonly #clients = new Set<Client>();
  /** Each with the session that it is for, if it is for only one. */
  readonly #listeners = new Map<Listener, ServedSession | undefined>();
  #port = 0;

  private constructor(network: Network, codecs: Codecs) {
    this.#network = network;
    this.#codecs = codecs;
  }

  static async start({ network, codecs }: { network: Network; codecs: Codecs }): Promise<ProxyServer> {
    const proxy = new ProxyServer(network, codecs);
    proxy.#port = (await proxy.#listen(() => undefined)).port;
    return proxy;
  }

  /** An address for sessions that follow each other in one process. Between them, its clients are turned away. */
  async reserve(isOwnClient: ServedSession["isOwnClient"]): Promise<ProxyAddress> {
    const address = this.#newAddress();
    const ownerOf = (from: number, to: number): ServedSession | undefined =>
      isOwnClient?.(from, to) ? this.#sessions.get(address.authorization) : undefined;
    return { ...address, openPort: isOwnClient && (await this.#listen(ownerOf)).port };
  }

  #newAddress(): ProxyAddress {
    const id = randomHex(16);
    const url = `http://run:${id}@127.0.0.1:${this.#port}`;
    return { id, url, port: this.#port, authorization: credentialOf(id), openPort: undefined };
  }

  async serve(session: ServedSession, address = this.#newAddress()): Promise<ProxyAccess> {
    const { authorization } = address;
    const { isOwnClient } = session;
    const ownerOf = (from: number, to: number): ServedSession | undefined =>
      isOwnClient?.(from, to) ? session : undefined;
    const open = isOwnClient && session.hasOpenPort ? await this.#listen(ownerOf, session) : undefined;
    this.#sessions.set(authorization, session);
    return {
      ...address,
      openPort: open?.port ?? address.openPort,
      certificate: session.authority.certificate,
      close: async (): Promise<void> => {
        // A connection that has shown no credential yet may be this session's too.
        await this.#letFinish(({ context }) => !context || context.session === session);
        this.#sessions.delete(authorization);
        for (const [listener, owner] of this.#listeners)
          if (owner === session && this.#listeners.delete(listener)) listener.close();
        for (const client of this.#clients) {
          if (client.context?.session !== session) continue;
          if (client.serving) client.program.connection.reset();
          this.#release(client);
        }
      },
    };
  }

  /** Ends every connection at once, for a client that is done and has no way to close its own. */
  dropConnections(): void {
    for (const { serving, program } of this.#clients) if (serving) program.connection.reset();
  }

  /** Stops listening, and ends the connections of every session. */
  async close(): Promise<void> {
    await this.#letFinish(() => true);
    for (const listener of this.#listeners.keys()) listener.close();
    this.#listeners.clear();
    for (const client of this.#clients) this.#release(client);
  }

  /** `ownerOf` gives the session that a connection between two ports belongs to without a credential. */
  async #listen(
    ownerOf: (from: number, to: number) => ServedSession | undefined,
    session?: ServedSession,
  ): Promise<Listener> {
    const listener = await this.#network.listen((connection, from, to) => this.#accept(connection, ownerOf(from, to)));
    this.#listeners.set(listener, session);
    return listener;
  }

  /** A door takes no credential. One at a Unix socket is in the run's private folder. */
  async #openDoor(session: ServedSession, path: string | undefined, serve: ServeDoor): Promise<number> {
    const listener = await this.#network.listen((connection, from, to) => {
      if (path || (session.isOwnClient?.(from, to) ?? true)) this.#accept(connection, session, serve);
      else connection.reset();
    }, path);
    this.#listeners.set(listener, session);
    return listener.port;
  }

  #accept(connection: Connection, owner: ServedSession | undefined, serveDoor?: ServeDoor): void {
    const [program, servers] = [new Peer(connection), new AbortController()];
    const client: Client = { program, servers, context: undefined, serving: undefined, graceTimer: undefined };
    const admit = (head: RequestHead): ConnectionContext | undefined => {
      const session = owner ?? this.#sessions.get(credentialIn(head));
      if (session && session !== client.context?.session) client.context = this.#contextFor(session, client);
      return session && client.context;
    };
    this.#clients.add(client);
    if (owner && serveDoor) client.context = this.#contextFor(owner, client);
    const serving =
      serveDoor && client.context ? serveDoor(program, client.context) : serveFrontDoor(program, this.#codecs, admit);
    client.serving = serving
      .catch((error: unknown) => {
        program.end(failureOf(error));
        client.context?.session.onError(error);
      })
      .then(() => {
        client.serving = undefined;
        if (this.#clients.has(client)) client.graceTimer = setTimeout(() => this.#release(client), SERVER_GRACE_MS);
      });
  }

  #contextFor(session: ServedSession, client: Client): ConnectionContext {
    return {
      network: this.#network,
      codecs: this.#codecs,
      clock: systemClock,
      session,
      upstream: session.upstream,
      sessionNamed: (id) => this.#sessions.get(credentialOf(id)),
      openDoor: (path, serve) => this.#openDoor(session, path, serve),
      keepOpenWhile(isDelivering): void {
        client.isDelivering = isDelivering;
      },
      signal: client.servers.signal,
    };
  }

  async #letFinish(isWanted: (client: Client) => boolean): Promise<void> {
    const clients = [...this.#clients].filter(isWanted);
    const served = Promise.all(clients.map(({ serving }) => serving));
    await within(CLOSING_MS, served);
    const slow = clients.filter(({ program }) => isHeldUp(program));
    // Each piece is written before the next is read, so a connection whose end has been read has nothing left.
    const isDelivered = (): boolean =>
      slow.every(({ program, serving }) => !serving || program.ending) &&
      !clients.some(({ serving, isDelivering }) => serving && isDelivering?.());
    for (let waited = 0; waited < DELIVERY_MS && !isDelivered(); waited += CLOSING_MS) await within(CLOSING_MS, served);
  }

  #release(client: Client): void {
    clearTimeout(client.graceTimer);
    this.#clients.delete(client);
    client.servers.abort();
  }
}

function credentialOf(id: string): string {
  return basicCredential(`run:${id}`);
}

function credentialIn({ headers }: RequestHead): string {
  return (headerValue(headers, "proxy-authorization") ?? "").replace(/^basic +/i, "Basic ");
}
