import type { Responder } from "../../../model/exchange.ts";
import { type Header, headerValue, withoutHeaders } from "../../../model/http.ts";
import type { Serving } from "../../wire-format.ts";

const SESSION_HEADER = "codeinstances-session";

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
  serving: Serving,
): Owned<Head> {
  const id = headerValue(head.headers, SESSION_HEADER);
  return {
    responder: serving.responderFor(id),
    head: id === undefined ? head : { ...head, headers: withoutHeaders(head.headers, SESSION_HEADER) },
  };
}
