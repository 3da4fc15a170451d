import type { BypassReason, UnrecordedEvent } from "./events.ts";

const EXPLANATIONS: Readonly<Record<BypassReason, string>> = {
  "not-http": "it isn't HTTP, PostgreSQL or Redis",
  "out-of-reach": "the gate can't lead this kind of socket, or this process's sockets, to the recorder",
  "client-certificate":
    "the client has a certificate of its own, which we can't show for it; a replay needs --allow HOST",
  "channel-binding":
    "the client insists on channel binding or on one way of logging in; to record it, drop channel_binding=require or require_auth",
  "own-checks": "the client checks the server's certificate in a way of its own, such as a pin or a revocation list",
  udp: "it is UDP",
  unattributed: "a call went there in this run's time, but nothing showed which request or job made it",
  unreadable: "a connection there carried something other than calls, such as replication",
  own: "a server that the run started itself",
  unused: "the program connected but sent nothing; if it pins certificates, give --passthrough HOST",
  passthrough: "it was given with --passthrough",
  untrusted:
    "its TLS handshake failed for us but not for the program; if it has a private authority, give --upstream-ca FILE",
  rejected:
    "the program rejected our certificate, so that connection failed; to record it, have the client trust the file in $SSL_CERT_FILE; to leave it alone from the start, give --passthrough HOST",
  "after-rejection":
    "a client that had rejected our certificate connected again, and was passed through untouched; a replay needs --allow HOST",
};

export function describeUnrecorded({ endpoint, reason }: Pick<UnrecordedEvent, "endpoint" | "reason">): string {
  return `not recorded: ${endpoint} (${EXPLANATIONS[reason]})`;
}
