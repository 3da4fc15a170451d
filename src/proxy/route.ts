import type { Endpoint } from "../model/address.ts";
import { NetworkError } from "../model/failure.ts";
import type { ConnectionContext } from "./connection-context.ts";
import type { Peer } from "./peer.ts";

/** Where the calls in an opened tunnel go. */
export interface Route {
  readonly endpoint: Endpoint;
  /** Set when the server is reached over TLS. */
  readonly serverName: string | undefined;
  /** Undefined if nothing has been dialled. */
  readonly server: Peer | undefined;
  /** The whole URL of a request with this `Host` or `:authority`, and this target. */
  urlOf(authority: string | undefined, target: string): string;
}

/** The run's own server may start between our looking and our dialling. It counts as having started just after. */
export function refuseIfNowOwn(server: Peer, endpoint: Endpoint, { session }: ConnectionContext): Peer {
  if (session.exemption(endpoint) !== "own") return server;
  server.end();
  throw new NetworkError("refused", "the connection was refused");
}
