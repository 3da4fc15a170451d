import type { Endpoint } from "../model/address.ts";
import type { Obstacle } from "../model/client-policy.ts";
import type { Codecs } from "../model/codecs.ts";
import type { Responder } from "../model/exchange.ts";
import type { Header } from "../model/http.ts";
import type { Http2 } from "../model/http2.ts";
import type { Peer } from "../wire/peer.ts";
import type { Negotiation } from "./negotiation.ts";

/** One way in which a protocol's calls travel on a connection, such as HTTP/1.1 or HTTP/2. */
export interface WireFormat {
  readonly name: string;
  /** Its name in a TLS handshake (ALPN), if it has one. */
  readonly alpn?: string;
  /** Its clients follow proxy variables. Any other format's server is reached directly, as its clients would. */
  readonly usesProxies?: boolean;
  readonly negotiation?: Negotiation;
  /** Whether a client's first bytes are in this format. Undefined while it takes more of them to tell. */
  recognizes(bytes: Uint8Array): boolean | undefined;
  /** Whether these bytes from a server are this format's greeting, which the client doesn't wait for. */
  isGreeting?(bytes: Uint8Array): boolean;
  /** Splits a connection into calls, and hands each to its responder, until the connection is over. */
  serve(program: Peer, route: Route, serving: Serving): Promise<void>;
}

/** The server that a connection is meant for. Its methods reject with a `NetworkError`. */
export interface Route {
  readonly endpoint: Endpoint;
  /** Whether the server is reached over TLS. */
  readonly secure: boolean;
  /** The connection to it, if one has been made. A replay makes none. */
  readonly server: Peer | undefined;
  /** For a protocol with a login. Absent for a request that was sent to us as to an HTTP proxy. */
  readonly opening?: RouteOpening;
  /** Makes a new connection to it, and offers these protocols if that is over TLS. */
  dial(offered: readonly string[]): Promise<Peer>;
  /** The same for HTTP/1.1, which goes to a parent proxy as it is, with that proxy's headers added. */
  dialForHttp(): Promise<{ readonly server: Peer; readonly proxyHeaders?: readonly Header[] }>;
}

export interface RouteOpening {
  /** A login that a recording answers may have to be made for real later on, as in a fork. */
  readonly mayGoLive: boolean;
  /** The ways of logging in that the client allows, if it leaves checking them to us. */
  readonly logins: string | undefined;
  /** Has later connections left untouched, since this one seems to have failed for our standing in it. */
  readonly noteObstacle: ((obstacle: Obstacle) => void) | undefined;
}

/** What the proxy lends to a wire format. */
export interface Serving {
  readonly codecs: Codecs;
  http2(): Promise<Http2>;
  /** Who answers a call. `sessionId` is for one that names a session other than its connection's. */
  responderFor(sessionId?: string): Pick<Responder, "respond">;
  /** A program may write commands and end at once. The end of the run waits a while for as long as this says yes. */
  keepOpenWhile(isDelivering: () => boolean): void;
  /** Says that a connection carries something that can't be kept as calls. Returns whether that may go through. */
  passUnread(endpoint: Endpoint): boolean;
}
