import { formatEndpoint, parseEndpoint } from "../../model/address.ts";
import type { Obstacle } from "../../model/client-policy.ts";
import type { BypassReason } from "../../model/events.ts";
import { withoutHeaders } from "../../model/http.ts";
import { requestsOn } from "../../protocols/http/serve/http1-server.ts";
import type { Route, WireFormat } from "../../protocols/wire-format.ts";
import type { ClientHello } from "../../wire/client-hello.ts";
import type { ConnectionContext } from "../connection-context.ts";
import { routeTo, servingFor } from "../route.ts";
import { policyOf } from "./client-policy.ts";
import { detectProtocol } from "./detect-protocol.ts";
import { interceptTls, mayCarryCalls } from "./intercept-tls.ts";
import { negotiate } from "./negotiate.ts";
import { openTunnel, type TunnelRequest } from "./open-tunnel.ts";
import { wireFormats } from "./sniff.ts";
import { splice } from "./splice.ts";
import { hasParentProxy, mayGoUntouched, RESET, type Tunnel } from "./tunnel.ts";

/** Serves a CONNECT, until the connection is over. */
export async function serveTunnel(request: TunnelRequest, context: ConnectionContext): Promise<void> {
  // A shim counts what its program sends from here on.
  request.program.position = 0;
  const tunnel = await openTunnel(request, context);
  if (tunnel?.exempt && tunnel.server) await splice(tunnel.program, tunnel.server);
  else if (tunnel) await serveInside(tunnel, context);
}

/** Hands the tunnel to whatever reads the protocol that is spoken in it. */
async function serveInside(opened: Tunnel, given: ConnectionContext): Promise<void> {
  const { program, endpoint, fromShim, serverName } = opened;
  const opening = await detectProtocol({ ...opened, agreed: program.connection.protocol }, given.clock);
  if (!opening) return closeUnused(opened, given);
  if (opening.kind === "other") return passThrough(opened, "not-http", given);
  const hello = opening.kind === "tls" ? opening.hello : undefined;
  const format = opening.kind === "calls" ? opening.format : (opened.agreedFor ?? formatNamedIn(hello));
  const request = opening.kind === "calls" && !serverName ? format?.negotiation?.requestIn(program.peek()) : undefined;
  const client = serverName || request ? opened.client : policyOf(opened, format, hello, given);
  // A shim's socket was dialled directly in case it was no HTTP. If it may be, it goes through the parent proxy after all.
  const isDirect = fromShim && !serverName && (format ? !format.usesProxies : client !== undefined);
  const needsParent = fromShim && !serverName && !isDirect && hasParentProxy(endpoint, given);
  if (needsParent) opened.server?.end();
  const tunnel = { ...opened, client, server: needsParent ? undefined : opened.server };
  const context = isDirect ? { ...given, upstream: given.upstream.with({ parentFor: () => undefined }) } : given;
  // An HTTP client that names no protocol is reported too, and older files hold its calls in spite of any obstacle.
  const isReplayed = !format && given.session.knows(endpoint) && !opened.mayGoLive;
  if (client?.obstacle && !isReplayed) return passThrough(tunnel, client.obstacle, context);
  if (request && format?.negotiation) {
    const after = await negotiate(tunnel, { ...format, negotiation: format.negotiation }, request, context);
    if (after?.isUnreadable) return passThrough(after.tunnel, "not-http", after.context);
    return after && serveInside(after.tunnel, after.context);
  }
  if (opening.kind === "calls") return opening.format.serve(program, routeOf(tunnel, context), servingFor(context));
  if (!hello) return serveProgramsOwnProxy(tunnel, context);
  if (!mayCarryCalls(tunnel, hello)) return passThrough(tunnel, "not-http", context);
  const inside = await interceptTls(tunnel, hello, context);
  if (inside) await serveInside(inside.tunnel, inside.context);
}

/** The format that a TLS handshake is for, if that is one whose TLS may also start inside it. */
function formatNamedIn(hello: ClientHello | undefined): WireFormat | undefined {
  return wireFormats().find(({ alpn, negotiation }) => negotiation && alpn && hello?.protocols.includes(alpn));
}

function routeOf(tunnel: Tunnel, context: ConnectionContext): Route {
  const { endpoint, client, mayGoLive, pid } = tunnel;
  const { session } = context;
  function noteObstacle(obstacle: Obstacle): void {
    session.clients?.obstacles.set(formatEndpoint(endpoint), obstacle);
    session.onWarning(
      `a connection to ${formatEndpoint(endpoint)} may have failed because we stood in it, so later ones are left alone; --passthrough ${formatEndpoint(endpoint)} spares the first too`,
    );
  }
  // A shim would have told us of an obstacle beforehand.
  const opening = { mayGoLive, logins: client?.logins, noteObstacle: pid === undefined ? undefined : noteObstacle };
  return { ...routeTo(tunnel, context), opening };
}

function closeUnused({ program, server, endpoint }: Tunnel, { session }: ConnectionContext): void {
  session.responder.bypass(endpoint, "unused");
  program.end(server?.ending);
  server?.end(program.ending);
}

/** The endpoint is a proxy of the program's choosing, and it is asking that for a tunnel. */
async function serveProgramsOwnProxy(tunnel: Tunnel, context: ConnectionContext): Promise<void> {
  const { program, server, serverName } = tunnel;
  server?.end();
  for await (const { head } of requestsOn(program, context.codecs)) {
    const endpoint = parseEndpoint(head.url);
    if (!endpoint) return program.end(RESET);
    const parent = { endpoint: tunnel.endpoint, secure: !!serverName, headers: withoutHeaders(head.headers, "host") };
    const upstream = context.upstream.through(parent);
    return serveTunnel({ program, endpoint, fromShim: false }, { ...context, upstream });
  }
}

/** No protocol of ours can read it, so it goes on untouched if the session lets it. */
async function passThrough(tunnel: Tunnel, reason: BypassReason, context: ConnectionContext): Promise<void> {
  const { program, endpoint, fromShim } = tunnel;
  if (!mayGoUntouched(tunnel) || !context.session.responder.bypass(endpoint, reason)) return program.end(RESET);
  const route = routeTo({ ...tunnel, direct: fromShim }, context);
  const server = route.server ?? (await route.dial([]).catch(() => undefined));
  if (server) await splice(program, server);
  else program.end(RESET);
}
