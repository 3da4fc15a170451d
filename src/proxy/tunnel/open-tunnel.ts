import { type Endpoint, isLoopback, isUnixSocket } from "../../model/address.ts";
import { encodeLatin1 } from "../../model/bytes.ts";
import type { BypassReason } from "../../model/events.ts";
import type { Outcome } from "../../model/exchange.ts";
import type { Failure } from "../../model/failure.ts";
import type { Peer } from "../../wire/peer.ts";
import type { ConnectionContext } from "../connection-context.ts";
import { refuseIfNowOwn } from "../route.ts";
import { SILENCE_MS } from "./detect-protocol.ts";
import { hasParentProxy, mayGoUntouched, RESET, settled, type Tunnel } from "./tunnel.ts";

export interface TunnelRequest
  extends Pick<Tunnel, "program" | "endpoint" | "fromShim" | "connection" | "pid" | "client"> {
  /** Set if the program sent no CONNECT, and so must get no answer to one. It is told the outcome instead. */
  tell?(failure?: Failure): void;
}

const ESTABLISHED = encodeLatin1("HTTP/1.1 200 Connection established\r\n\r\n");
const HTTP_PORTS = [80, 443];
const DIRECT_TRY_MS = 500;

/**
 * Answers a CONNECT. The session decides whether a server is dialled, and whether the connection fails. Undefined if it
 * failed. An `exempt` tunnel is to be left untouched.
 */
export async function openTunnel(
  request: TunnelRequest,
  context: ConnectionContext,
): Promise<(Tunnel & { readonly exempt: boolean }) | undefined> {
  const { program, endpoint, fromShim } = request;
  const { upstream, session, signal } = context;
  const reason = mayGoUntouched(request) ? exemptionOf(endpoint, context) : undefined;
  const exempt = reason !== undefined;
  let server: Peer | undefined;
  const dial = (): Promise<Outcome> =>
    settled(async () => {
      server = await (fromShim && !exempt && hasParentProxy(endpoint, context)
        ? tryDirect(endpoint, context)
        : upstream[reason === "own" ? "direct" : "tunnel"](endpoint, signal));
      if (server && !exempt) refuseIfNowOwn(server, endpoint, context);
      return {};
    });
  const outcome = await (exempt
    ? dial()
    : session.responder.connect({
        endpoint,
        layer: "tcp",
        offered: [],
        left: program.left(),
        dial,
        sender: context.sender,
      }));
  const { failure, mayGoLive = false } = outcome;
  if (request.tell) request.tell(failure);
  else await (failure ? reportFailure(request, failure, context) : program.write(ESTABLISHED));
  const mayIdle = outcome.mayIdle === true || HTTP_PORTS.includes(endpoint.port);
  return failure ? undefined : { ...request, server, serverName: undefined, mayIdle, mayGoLive, exempt };
}

/** Why a connection is left untouched, if it is. The session is told, except of the run's own Unix sockets. */
export function exemptionOf(endpoint: Endpoint, { session }: ConnectionContext): BypassReason | undefined {
  if (isUnixSocket(endpoint) && session.localSockets?.unix(endpoint) === "own") return "own";
  const reason = session.exemption(endpoint);
  return reason !== undefined && session.responder.bypass(endpoint, reason) ? reason : undefined;
}

/** A plain socket goes direct, unless it turns out to speak HTTP. An outside host may only be reachable by proxy. */
async function tryDirect(
  endpoint: Endpoint,
  { upstream, signal, clock }: ConnectionContext,
): Promise<Peer | undefined> {
  if (HTTP_PORTS.includes(endpoint.port)) return undefined;
  const dialling = upstream.direct(endpoint, signal);
  const connected = isLoopback(endpoint.host) || (await clock.within(DIRECT_TRY_MS, dialling).catch(() => false));
  return connected ? dialling : undefined;
}

async function reportFailure(
  { program, fromShim }: TunnelRequest,
  { reason, message }: Failure,
  { clock }: ConnectionContext,
): Promise<void> {
  if (fromShim) {
    // The gate can give the program the very error number that the system gave us.
    const errno = /\bE[A-Z]{4,}\b/.exec(message)?.[0];
    const headers = `Codeinstances-Failure: ${reason}\r\n${errno ? `Codeinstances-Errno: ${errno}\r\n` : ""}`;
    void program.write(encodeLatin1(`HTTP/1.1 502 Bad Gateway\r\n${headers}\r\n`));
    return program.end();
  }
  // An error status would reach the program as a proxy's error. A handshake that fails is a connection error.
  await program.write(ESTABLISHED);
  await clock.within(SILENCE_MS, program.ready());
  program.end(RESET);
}
