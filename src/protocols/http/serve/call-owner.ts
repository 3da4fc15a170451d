import { fromSender, type Responder } from "../../../model/exchange.ts";
import { type Header, headerValue, withoutHeaders } from "../../../model/http.ts";
import type { Serving } from "../../wire-format.ts";

const SESSION_HEADER = "codeinstances-session";
const SCOPE_HEADER = "codeinstances-scope";

export interface Owned<Head> {
  readonly responder: Pick<Responder, "respond">;
  /** Without the headers that named its session or scope, which neither the log nor the server may see. */
  readonly head: Head;
}

/**
 * Finds the session that a call belongs to. That is its connection's, unless a header names another. A header may also
 * name its scope: the requests of a server share pooled connections, and each may be a run of its own.
 */
export function ownerOf<Head extends { readonly headers: readonly Header[] }>(
  head: Head,
  serving: Serving,
): Owned<Head> {
  const [id, scope] = [headerValue(head.headers, SESSION_HEADER), scopeNamedIn(head)];
  const responder = serving.responderFor(id);
  if (id === undefined && scope === undefined) return { responder, head };
  return {
    responder: scope === undefined ? responder : fromSender(responder, { scope }),
    head: { ...head, headers: withoutHeaders(head.headers, SESSION_HEADER, SCOPE_HEADER) },
  };
}

export function scopeNamedIn({ headers }: { readonly headers: readonly Header[] }): string | undefined {
  return headerValue(headers, SCOPE_HEADER);
}
