import type { Header } from "../model/http.ts";
import { couldBeToken, isPathLike } from "./value-kinds.ts";

const CREDENTIAL =
  /(?:^|[-_])(?:authorization|auth|authentication|api[-_]?key|key|token|authtoken|apitoken|secret|password|credentials?|signature|jwt|assertion|honeycomb-team)(?:[-_](?:id|bin|v\d+))?$/;

/** Names that only sound like credentials. Programs send some of them back, so replay needs their values. */
const HARMLESS =
  /idempotency|websocket|page|continuation|next|cursor|cache|surrogate|partition|public|ratelimit|(?:^|-)[cx]srf/;

/** The value of `X-Object-Key` is hidden where it stands, but it may be a name that answers have too. */
const MAY_NAME_DATA = /(?<!api|access|secret|subscription|auth)[-_]key$/i;

/** A browser's WebSocket can't send headers, so APIs take the key as a subprotocol. */
const PROTOCOL_KEY = /(?<=(?:api[-_]?key|bearer|token)\.|(?:^|[ ,])(?:bearer|token), ?)[^,\s]+/gi;

/** Any other cookie that couldn't be a token is a setting, such as a language, which a server's answer may depend on. */
const LOGIN_COOKIE = /sess|sid|auth|token|key|secret|pass|jwt|remember|login|user|ticket/i;

const SCHEME = /^(?:basic|bearer|digest|token) /i;

/** The values of the headers that carry a lasting credential, without their schemes. */
export function headerCredentials(headers: readonly Header[]): string[] {
  return headers
    .filter(([name]) => carriesCredential(name.toLowerCase()) && !/signature|assertion/i.test(name))
    .filter(([name, value]) => !MAY_NAME_DATA.test(name) || (couldBeToken(value) && !isPathLike(value)))
    .map(([, value]) => value.replace(SCHEME, ""));
}

function carriesCredential(name: string): boolean {
  return CREDENTIAL.test(name) && !HARMLESS.test(name);
}

export function isSettingCookie(name: string, value: string): boolean {
  return /^[\w/-]{1,12}$/.test(value) && !couldBeToken(value) && !LOGIN_COOKIE.test(name);
}

/** Replaces the values of headers that carry credentials. Cookies keep their names and attributes. */
export function redactHeaders(
  headers: readonly Header[],
  blank: (credential: string, cookieName?: string) => string,
): Header[] {
  const redactCookie = (cookie: string): string => {
    const valueStart = cookie.indexOf("=") + 1;
    const value = cookie.slice(valueStart);
    // An empty value is how a server deletes a cookie.
    return value.trim() === "" ? cookie : cookie.slice(0, valueStart) + blank(value, cookie.slice(0, valueStart));
  };
  return headers.map((header) => {
    const [name, value] = header;
    const lower = name.toLowerCase();
    if (lower === "cookie") return [name, value.split(";").map(redactCookie).join(";")];
    if (lower === "set-cookie") return [name, value.replace(/^[^;]*/, redactCookie)];
    if (lower === "sec-websocket-protocol") return [name, value.replace(PROTOCOL_KEY, (key) => blank(key))];
    if (!carriesCredential(lower)) return header;
    const scheme = SCHEME.exec(value)?.[0] ?? "";
    return [name, scheme + blank(value.slice(scheme.length))];
  });
}
