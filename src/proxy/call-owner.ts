import type { Responder } from "../model/exchange.ts";
import { type Header, headerValue, withoutHeaders } from "../model/http.ts";
import type { ConnectionContext } from "./connection-context.ts";

const SESSION_HEADER = "codeinstances-session";
const NO_SUCH_SESSION = "a call named a session that this proxy doesn't serve";

export interface Owned<Head> {
  readonly responder: Pick<Responder, "respond">;
  /** Without the header that named the session, which neither the log nor the server may see. */
  readonly head: Head;
}

/**
 * Finds the session that a call belongs to. That is its connection's, unless a header names another: the requests of a
 * server share pooled connections, and each may be a run of its own.
 */
export function ownerOf<Head extends { readonly headers: readonly Header[] }>(
  head: Head,
  { session, sessionNamed }: ConnectionContext,
): Owned<Head> {
  const id = headerValue(head.headers, SESSION_HEADER);
  if (id === undefined) return { responder: session.responder, head };
  // Giving the call to the connection's session would be a guess, and could put it in the wrong file.
  const refusing: Owned<Head>["responder"] = {
    respond({ program }): Promise<void> {
      session.onError(NO_SUCH_SESSION);
      return program.write([{ kind: "failure", reason: "reset", message: NO_SUCH_SESSION }]);
    },
  };
  return {
    responder: sessionNamed(id)?.responder ?? refusing,
    head: { ...head, headers: withoutHeaders(head.headers, SESSION_HEADER) },
  };
}
