import type { Endpoint } from "../../model/address.ts";
import type { ClientPolicy } from "../../model/client-policy.ts";
import type { Outcome } from "../../model/exchange.ts";
import { type Failure, failureOf } from "../../model/failure.ts";
import type { WireFormat } from "../../protocols/wire-format.ts";
import type { Peer } from "../../wire/peer.ts";
import type { ConnectionContext } from "../connection-context.ts";

/** A connection that the program asked for with CONNECT. Taking off a layer of TLS gives a new one. */
export interface Tunnel {
  readonly endpoint: Endpoint;
  /** A shim asks on behalf of a plain socket, which would have used no proxy and can be told of a failure. */
  readonly fromShim: boolean;
  readonly program: Peer;
  /** Undefined as long as nothing has been dialled. */
  readonly server: Peer | undefined;
  /** Set inside TLS. */
  readonly serverName: string | undefined;
  /** The server is known not to speak first. */
  readonly mayIdle: boolean;
  /** A replay's answer stood in for the server's, and a later call may go live all the same. */
  readonly mayGoLive: boolean;
  /** The name under which a shim or the gate reports on the client. */
  readonly connection?: string | undefined;
  /** The client's process, if the gate caught the connection. */
  readonly pid?: number | undefined;
  readonly client?: ClientPolicy | undefined;
  /** The format in which TLS was asked for and agreed to. */
  readonly agreedFor?: WireFormat | undefined;
}

export const RESET: Failure = { reason: "reset", message: "the connection was refused" };

export function hasParentProxy(endpoint: Endpoint, { upstream }: ConnectionContext): boolean {
  return (upstream.parentFor("https", endpoint) ?? upstream.parentFor("http", endpoint)) !== undefined;
}

/** A client that leaves some of its checks to us must never get the server without them. */
export function mayGoUntouched({ client }: Pick<Tunnel, "client">): boolean {
  return client?.logins === undefined;
}

/** Turns a step of connecting that throws into one that returns its failure. */
export function settled(dial: () => Promise<Outcome>): Promise<Outcome> {
  return dial().catch((error: unknown) => ({ failure: failureOf(error) }));
}
