import { formatEndpoint, formatOrigin, parseEndpoint } from "../../model/address.ts";
import { decodeLatin1, decodeUtf8, encodeLatin1, encodeUtf8 } from "../../model/bytes.ts";
import type { ByteCallHead } from "../../model/call-head.ts";
import { type Header, headerValue } from "../../model/http.ts";
import type { RequestName } from "../../model/report.ts";
import type { Route } from "../wire-format.ts";

export const POSTGRES = "postgres";

/** What a call is for. Each kind is described in docs/format.md. */
export type CallKind = "start-up" | "statement" | "prepare" | "sync" | "notifications" | "cancel";

/** Begins the name of each header that holds a setting of the session. */
export const SETTING = "setting.";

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

/** Such as `INSERT` and `postgres://db.example.com:5432/shop/orders`. */
export function callName(head: ByteCallHead): RequestName {
  const [kind, command, table] = [kindOf(head), headerText(head, "command"), headerText(head, "table")];
  const method = kind === "start-up" ? "CONNECT" : kind === "prepare" || kind === "sync" ? kind.toUpperCase() : command;
  return { method: method ?? "EMPTY", url: databaseUrl(head) + (table ? `/${table}` : "") };
}

/** Whether the request only keeps its connection going. The call is routine unless it fails. */
export function isRoutineHead({ headers }: ByteCallHead): boolean {
  return headerValue(headers, "routine") !== undefined;
}

export function settingsOf({ headers }: ByteCallHead): (readonly [name: string, value: string])[] {
  const settings = headers.filter(([name]) => name.startsWith(SETTING));
  return settings.map(([name, value]) => [name.slice(SETTING.length), decodeUtf8(encodeLatin1(value))]);
}
