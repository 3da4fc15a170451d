import type { Endpoint } from "../../model/address.ts";
import { concatBytes } from "../../model/bytes.ts";
import { failureOf } from "../../model/failure.ts";
import { deferred } from "../../model/waiting.ts";
import { encryptedSize } from "../../wire/client-hello.ts";
import type { Peer } from "../../wire/peer.ts";
import type { ConnectionContext } from "../connection-context.ts";

import { splice } from "./splice.ts";

/** A client that turns a certificate down sends at most the handshake's last message and an alert. */
const REFUSAL_BYTES = 96;

/**
 * Our handshake with the server failed, but the program may trust what we don't. It gets the real server, untouched,
 * and so fails or succeeds exactly as it would without us.
 */
export function letProgramJudge(
  program: Peer,
  endpoint: Endpoint,
  { upstream, session, signal }: ConnectionContext,
): { accepted: Promise<boolean>; finished: Promise<void> } {
  const accepted = deferred<boolean>();
  let sent: Uint8Array[] | undefined = [];
  function observe(bytes: Uint8Array | undefined): void {
    if (!bytes) accepted.resolve(false);
    else if (sent?.push(bytes) && encryptedSize(concatBytes(sent)) > REFUSAL_BYTES) {
      sent = undefined;
      session.responder.bypass(endpoint, "untrusted");
      accepted.resolve(true);
    }
  }
  const finished = upstream
    .tunnel(endpoint, signal)
    .then((server) => splice(program, server, observe))
    .catch((error: unknown) => program.end(failureOf(error)))
    .then(() => accepted.resolve(false));
  return { accepted: accepted.promise, finished };
}
