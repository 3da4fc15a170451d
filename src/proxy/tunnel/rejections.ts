// Remembers which clients turned our certificate down. Such a client's first connection is lost, since its handshake
// can't be begun again, but its later ones need not be.
import { type Endpoint, formatEndpoint } from "../../model/address.ts";
import type { Failure } from "../../model/failure.ts";
import type { ClientHello } from "../../wire/client-hello.ts";
import type { ServedSession } from "../connection-context.ts";

/** Takes note of a handshake in which the program was shown our certificate, and which then failed. */
export function noteFailedHandshake(
  session: ServedSession,
  endpoint: Endpoint,
  hello: ClientHello,
  { reason }: Failure,
): void {
  if (reason === "closed") return;
  session.responder.bypass(endpoint, "rejected");
  // A cancelled request ends in a reset too, and must not cost the recording of all that client's later calls.
  if (reason === "reset") return;
  session.rejections.add(keyOf(endpoint, hello));
}

export function hasRejectedUs(session: ServedSession, endpoint: Endpoint, hello: ClientHello): boolean {
  return session.rejections.has(keyOf(endpoint, hello));
}

function keyOf(endpoint: Endpoint, { serverName = "", fingerprint }: ClientHello): string {
  return `${formatEndpoint(endpoint)} ${serverName} ${fingerprint}`;
}
