import type { Endpoint } from "../model/address.ts";
import type { Authority } from "../model/authority.ts";
import type { Codecs } from "../model/codecs.ts";
import type { BypassReason } from "../model/events.ts";
import type { Responder } from "../model/exchange.ts";
import { NetworkError } from "../model/failure.ts";
import type { Network } from "../model/network.ts";
import type { Peer } from "./peer.ts";
import type { Upstream } from "./upstream.ts";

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

/** What serving one of the program's connections takes. */
export interface TunnelContext {
  readonly network: Network;
  readonly codecs: Codecs;
  readonly responder: Responder;
  readonly upstream: Upstream;
  readonly authority: Authority;
  /** An authority that the program doesn't trust. */
  stranger(): Promise<Authority>;
  /** Why connections to this endpoint are left untouched, if they are. */
  exemption(endpoint: Endpoint): BypassReason | undefined;
  /** Aborted when the program's connection has ended. */
  readonly signal: AbortSignal;
}

/** The run's own server may start between our looking and our dialling. It counts as having started just after. */
export function refuseIfNowOwn(server: Peer, endpoint: Endpoint, { exemption }: TunnelContext): Peer {
  if (exemption(endpoint) !== "own") return server;
  server.end();
  throw new NetworkError("refused", "the connection was refused");
}
