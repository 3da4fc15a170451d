import { parseEndpoint } from "../../model/address.ts";
import { withoutHeaders } from "../../model/http.ts";
import { requestsOn } from "../../protocols/http/serve/http1-server.ts";
import type { ConnectionContext } from "../connection-context.ts";
import { routeTo, servingFor } from "../route.ts";
import { detectProtocol } from "./detect-protocol.ts";
import { interceptTls, mayCarryCalls } from "./intercept-tls.ts";
import { openTunnel, type TunnelRequest } from "./open-tunnel.ts";
import { splice } from "./splice.ts";
import { hasParentProxy, RESET, type Tunnel } from "./tunnel.ts";

/** Serves a CONNECT, until the connection is over. */
export async function serveTunnel(request: TunnelRequest, context: ConnectionContext): Promise<void> {
  const tunnel = await openTunnel(request, context);
  if (tunnel?.exempt && tunnel.server) await splice(tunnel.program, tunnel.server);
  else if (tunnel) await serveInside(tunnel, context);
}

/** Hands the tunnel to whatever reads the protocol that is spoken in it. */
async function serveInside(opened: Tunnel, context: ConnectionContext): Promise<void> {
  const { program, endpoint } = opened;
  const opening = await detectProtocol({ ...opened, agreed: program.connection.protocol }, context.clock);
  if (!opening) return closeUnused(opened, context);
  if (opening.kind === "other") return passThrough(opened, context);
  // A shim's socket was dialled directly in case it was no HTTP. It is, so it goes through the parent proxy after all.
  const needsParent = opened.fromShim && !opened.serverName && hasParentProxy(endpoint, context);
  if (needsParent) opened.server?.end();
  const tunnel = needsParent ? { ...opened, server: undefined } : opened;
  if (opening.kind === "calls") return opening.format.serve(program, routeTo(tunnel, context), servingFor(context));
  if (opening.kind !== "tls") return serveProgramsOwnProxy(tunnel, context);
  if (!mayCarryCalls(tunnel, opening.hello)) return passThrough(tunnel, context);
  const inside = await interceptTls(tunnel, opening.hello, context);
  if (inside) await serveInside(inside, context);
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
async function passThrough(tunnel: Tunnel, context: ConnectionContext): Promise<void> {
  const { program, endpoint, fromShim } = tunnel;
  if (!context.session.responder.bypass(endpoint, "not-http")) return program.end(RESET);
  const route = routeTo({ ...tunnel, direct: fromShim }, context);
  const server = route.server ?? (await route.dial([]).catch(() => undefined));
  if (server) await splice(program, server);
  else program.end(RESET);
}
