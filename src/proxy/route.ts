import type { Endpoint } from "../model/address.ts";
import { type Exchange, fromSender, type Responder } from "../model/exchange.ts";
import { NetworkError } from "../model/failure.ts";
import type { Route, Serving } from "../protocols/wire-format.ts";
import type { Peer } from "../wire/peer.ts";
import type { ConnectionContext } from "./connection-context.ts";

export interface Destination {
  readonly endpoint: Endpoint;
  /** Set when the server is reached over TLS. */
  readonly serverName: string | undefined;
  /** Undefined if nothing has been dialled. */
  readonly server: Peer | undefined;
  /** Never through a parent proxy. */
  readonly direct?: boolean;
}

const NO_SUCH_SESSION = "a call named a session that this proxy doesn't serve";

/** Lets a protocol reach one server, without knowing of TLS or parent proxies. */
export function routeTo({ endpoint, serverName, server, direct }: Destination, context: ConnectionContext): Route {
  const { upstream, signal } = context;
  async function dial(offered: readonly string[]): Promise<Peer> {
    const plain = await upstream[direct ? "direct" : "tunnel"](endpoint, signal);
    return serverName ? upstream.secure(plain, serverName, offered) : plain;
  }
  async function dialForHttp(): ReturnType<Route["dialForHttp"]> {
    if (serverName || direct) return { server: await dial(["http/1.1"]) };
    const parent = upstream.parentFor("http", endpoint);
    if (parent) return { server: await upstream.parent(parent, signal), proxyHeaders: parent.headers };
    return { server: refuseIfNowOwn(await upstream.direct(endpoint, signal), endpoint, context) };
  }
  return { endpoint, secure: serverName !== undefined, server, dial, dialForHttp };
}

export function servingFor(context: ConnectionContext): Serving {
  const { network, codecs, session, sessionNamed, keepOpenWhile, sender } = context;
  // Giving such a call to the connection's session would be a guess, and could put it in the wrong file.
  function refuse({ program }: Exchange): Promise<void> {
    session.onError(NO_SUCH_SESSION);
    return program.write([{ kind: "failure", reason: "reset", message: NO_SUCH_SESSION }]);
  }
  return {
    codecs,
    http2: () => network.http2(),
    responderFor(id): Pick<Responder, "respond"> {
      const owner = id === undefined ? session : sessionNamed(id);
      if (!owner) return { respond: refuse };
      // The scope that opened a connection needn't be the one that uses it.
      return sender && owner.hasScopes
        ? fromSender(owner.responder, { connection: sender.connection })
        : owner.responder;
    },
    keepOpenWhile,
    passUnread: (endpoint) => session.responder.bypass(endpoint, "unreadable"),
  };
}

/** The run's own server may start between our looking and our dialling. It counts as having started just after. */
export function refuseIfNowOwn(server: Peer, endpoint: Endpoint, { session }: ConnectionContext): Peer {
  if (session.exemption(endpoint) !== "own") return server;
  server.end();
  throw new NetworkError("refused", "the connection was refused");
}
