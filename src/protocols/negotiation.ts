import type { PolicyReader } from "../model/client-policy.ts";

/** A client's request to encrypt the rest of its connection. */
export interface EncryptionRequest {
  readonly size: number;
  /** False for a kind of encryption that we can't get inside. */
  readonly isForTls: boolean;
}

/**
 * TLS that starts inside a protocol. The proxy deals with all of it: the format's `serve` gets only what follows, and
 * its route asks again on each new connection. The format must have an `alpn`, and a call that was made over TLS must
 * give that as its `alpnOf`. That is how a replay knows whether the server agreed.
 */
export interface Negotiation {
  /** Undefined unless these first bytes are such a request. */
  requestIn(bytes: Uint8Array): EncryptionRequest | undefined;
  /** The server's whole answer when it agrees to TLS. */
  readonly agreeing: number;
  /** Its whole answer when it goes on without encryption. */
  readonly declining: number;
  /** A native client library that checks no certificate unless it reads a file of roots, which the gate would see. */
  readonly library: string;
  /** What the environment and the command line say of a client that no shim speaks for. */
  readonly expectedClient: PolicyReader;
}
