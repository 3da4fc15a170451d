import type { Header } from "../model/http.ts";

export const REDACTED = "REDACTED";

const CREDENTIAL =
  /(?:^|[-_])(?:authorization|auth|authentication|api[-_]?key|key|token|authtoken|apitoken|secret|password|credentials?|signature|jwt|assertion)(?:[-_](?:id|bin|v\d+))?$/;

/** Names that only sound like credentials. Programs send some of them back, so replay needs their values. */
const HARMLESS =
  /idempotency|websocket|page|continuation|next|cursor|cache|surrogate|partition|public|ratelimit|(?:^|-)[cx]srf/;

/** Replaces the values of headers that carry credentials. Cookies keep their names and attributes. */
export function redactHeaders(headers: readonly Header[]): Header[] {
  return headers.map((header) => {
    const [name, value] = header;
    const lower = name.toLowerCase();
    if (lower === "cookie") return [name, value.split(";").map(redactCookie).join(";")];
    if (lower === "set-cookie") return [name, value.replace(/^[^;]*/, redactCookie)];
    if (!CREDENTIAL.test(lower) || HARMLESS.test(lower)) return header;
    return [name, `${/^(?:basic|bearer|digest|token) /i.exec(value)?.[0] ?? ""}${REDACTED}`];
  });
}

function redactCookie(cookie: string): string {
  const valueStart = cookie.indexOf("=") + 1;
  // An empty value is how a server deletes a cookie.
  return cookie.slice(valueStart).trim() === "" ? cookie : cookie.slice(0, valueStart) + REDACTED;
}
