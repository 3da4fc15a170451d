import { formatEndpoint, formatOrigin, parseEndpoint } from "../../model/address.ts";
import { decodeLatin1, decodeUtf8, encodeLatin1, encodeUtf8 } from "../../model/bytes.ts";
import type { ByteCallHead } from "../../model/call-head.ts";
import { type Header, headerValue } from "../../model/http.ts";
import type { Route } from "../wire-format.ts";

export const POSTGRES = "postgres";

/** What a call is for. Each kind is described in docs/format.md. */
export type CallKind = "start-up" | "statement" | "prepare" | "sync" | "notifications" | "cancel";

/** A header's characters stand for bytes. */
export function header(name: string, text: string): Header {
  return [name, /^[ -~]*$/.test(text) ? text : decodeLatin1(encodeUtf8(text))];
}

export function headerText({ headers }: ByteCallHead, name: string): string | undefined {
  const value = headerValue(headers, name);
  return value === undefined ? undefined : decodeUtf8(encodeLatin1(value));
}

export function headFor(
  { endpoint }: Pick<Route, "endpoint">,
  kind: CallKind,
  headers: readonly Header[],
): ByteCallHead {
  return { protocol: POSTGRES, endpoint: formatEndpoint(endpoint), headers: [["call", kind], ...headers] };
}

export function kindOf({ headers }: ByteCallHead): string | undefined {
  return headerValue(headers, "call");
}

/** Who connects, and to which database. Without a database, the server takes the user's name for it. */
export function identityHeaders(parameters: ReadonlyMap<string, string>): Header[] {
  const user = parameters.get("user") ?? "";
  return [header("database", parameters.get("database") || user), header("user", user)];
}

/** Such as `postgres://db.example.com:5432/shop`. */
export function databaseUrl(head: ByteCallHead): string {
  const endpoint = parseEndpoint(head.endpoint);
  return `${endpoint ? formatOrigin(POSTGRES, endpoint) : head.endpoint}/${headerText(head, "database") ?? ""}`;
}
