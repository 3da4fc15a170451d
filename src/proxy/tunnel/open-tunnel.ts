import { type Endpoint, isLoopback } from "../../model/address.ts";
import { encodeLatin1 } from "../../model/bytes.ts";
import type { Outcome } from "../../model/exchange.ts";
import type { Failure } from "../../model/failure.ts";
import type { Peer } from "../../wire/peer.ts";
import type { ConnectionContext } from "../connection-context.ts";
import { refuseIfNowOwn } from "../route.ts";
import { SILENCE_MS } from "./detect-protocol.ts";
import { hasParentProxy, RESET, settled, type Tunnel } from "./tunnel.ts";

export type TunnelRequest = Pick<Tunnel, "program" | "endpoint" | "fromShim">;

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
  const reason = session.exemption(endpoint);
  const exempt = reason !== undefined && session.responder.bypass(endpoint, reason);
  let server: Peer | undefined;
  const dial = (): Promise<Outcome> =>
    settled(async () => {
      server = await (fromShim && !exempt && hasParentProxy(endpoint, context)
        ? tryDirect(endpoint, context)
        : upstream[reason === "own" ? "direct" : "tunnel"](endpoint, signal));
      if (server && !exempt) refuseIfNowOwn(server, endpoint, context);
      return {};
    });
  const { failure, mayIdle = false } = await (exempt
    ? dial()
    : session.responder.connect({ endpoint, layer: "tcp", offered: [], left: program.left(), dial }));
  if (failure) {
    await reportFailure(request, failure, context);
    return undefined;
  }
  await program.write(ESTABLISHED);
  return { ...request, server, serverName: undefined, mayIdle: mayIdle || HTTP_PORTS.includes(endpoint.port), exempt };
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
