import { formatEndpoint } from "../../model/address.ts";
import type { ClientPolicy } from "../../model/client-policy.ts";
import type { WireFormat } from "../../protocols/wire-format.ts";
import type { ClientHello } from "../../wire/client-hello.ts";
import type { ConnectionContext } from "../connection-context.ts";
import type { Tunnel } from "./tunnel.ts";

/**
 * What is known of the client's demands on its server. `format` is what it is about to speak, where that is known, and
 * `hello` is set if it has begun a TLS handshake. Undefined for an HTTP client, and for one that nobody speaks for.
 */
export function policyOf(
  tunnel: Tunnel,
  format: WireFormat | undefined,
  hello: ClientHello | undefined,
  { session: { clients } }: ConnectionContext,
): ClientPolicy | undefined {
  const { client, connection, pid, endpoint } = tunnel;
  if (client || !clients) return client;
  const negotiation = format?.negotiation;
  if (!negotiation && hello?.protocols.length !== 0) return undefined;
  const fromShim = hello && (clients.reportOn(hello.random) ?? (pid ? undefined : clients.reportOn(connection ?? "")));
  if (fromShim || !negotiation) return fromShim;
  if (!hello) return pid ? { obstacle: negotiation.expectedClient(clients.launch, endpoint).obstacle } : undefined;
  const expected = negotiation.expectedClient(clients.launch, endpoint);
  const seen = clients.reportOn(connection ?? "");
  const obstacle = seen?.obstacle ?? expected.obstacle ?? clients.obstacles.get(formatEndpoint(endpoint));
  const isCareless = !seen && pid !== undefined && clients.hasLoaded(pid, negotiation.library);
  return { ...(isCareless ? { tolerates: "issuer" } : (seen ?? expected)), obstacle };
}
