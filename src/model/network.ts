import type { Endpoint } from "./address.ts";
import type { Flaw } from "./client-policy.ts";
import type { Http2 } from "./http2.ts";

/** A certificate and its private key, both PEM. */
export interface Identity {
  readonly certificate: string;
  readonly key: string;
}

export interface ClientTlsOptions {
  /** The name or IP literal that the certificate must cover. */
  readonly serverName: string;
  readonly protocols: readonly string[];
  /** PEM roots to verify against. */
  readonly roots: string;
  /** The worst flaw in the certificate with which the handshake still succeeds. */
  readonly tolerates?: Flaw | undefined;
}

/** Failures, thrown or streamed, are `NetworkError`s. */
export interface Connection {
  /** Reads from the socket only on demand, so a slow reader slows the peer. */
  readonly readable: ReadableStream<Uint8Array>;
  readonly writable: WritableStream<Uint8Array>;
  /** The application protocol agreed by TLS, if any. */
  readonly protocol: string | undefined;
  /** What was tolerated in the server's certificate, if anything. */
  readonly flaw?: Flaw | undefined;
  /** The server's certificate as DER, where we took the client's part in a handshake. */
  serverCertificate?(): Uint8Array | undefined;
  /** Closes in good order once what was written has been sent. */
  close(): void;
  /** Ends the connection so that the peer sees a reset. */
  reset(): void;
  /** Takes the server's part in a handshake. `unread` is what was already read of it. This connection is then spent. */
  acceptTls(identity: Identity, protocol: string | undefined, unread: Uint8Array): Promise<Connection>;
  /** Takes the client's part in a handshake. This connection is then spent. */
  startTls(options: ClientTlsOptions): Promise<Connection>;
}

export interface Listener {
  readonly port: number;
  /** Stops listening, and ends the connections that are still open. */
  close(): void;
}

export interface DnsQuery {
  readonly name: string;
  /** The IP version of the addresses that it asks for. Undefined if it asks for anything else. */
  readonly version: 4 | 6 | undefined;
  answer(found: readonly string[] | "no-such-name" | "server-failure"): Uint8Array;
}

export interface ResolverSettings {
  readonly servers: readonly string[];
  readonly searchDomains: readonly string[];
}

export interface Dns {
  /** Undefined unless the bytes are one question. */
  readQuery(bytes: Uint8Array): DnsQuery | undefined;
  resolverSettings(): ResolverSettings;
}

export interface Network {
  /** Listens on a free port of 127.0.0.1, or at a Unix socket's path. Each connection comes with the ports that it joins. */
  listen(onConnection: (connection: Connection, from: number, to: number) => void, path?: string): Promise<Listener>;
  connect(endpoint: Endpoint, signal: AbortSignal): Promise<Connection>;
  /** A name's addresses, as the system orders them. None if it doesn't resolve. */
  lookup(host: string): Promise<string[]>;
  /** The roots that this system trusts, as PEM. */
  systemRoots(): string;
  /** Parses these PEM roots now, which the first handshake that trusts them would otherwise wait for. */
  loadRoots(roots: string): void;
  /** Loaded when it is first needed. */
  http2(): Promise<Http2>;
  /** Loaded when it is first needed. */
  dns(): Promise<Dns>;
}
