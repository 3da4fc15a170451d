import { formatOrigin, parseEndpoint } from "../../model/address.ts";
import type { ByteCallHead } from "../../model/call-head.ts";
import { type Header, headerValue } from "../../model/http.ts";

export const REDIS = "redis";

/** What a call's head says: the command's name, and the state of its connection as far as that decides the answer. */
export interface Facts {
  readonly command: string;
  readonly database: string;
  /** The protocol's version. */
  readonly resp: string;
  /** It was sent inside `MULTI`, so it only joined the transaction. */
  readonly isQueued: boolean;
  /** `none` after `CLIENT REPLY`. `subscriber` for a `PING` in RESP2 on a connection with subscriptions. */
  readonly reply: string | undefined;
}

export function headFor(endpoint: string, { command, database, resp, isQueued, reply }: Facts): ByteCallHead {
  const headers: Header[] = [
    ["command", command],
    ["database", database],
    ["resp", resp],
  ];
  if (isQueued) headers.push(["inside", "MULTI"]);
  if (reply) headers.push(["reply", reply]);
  return { protocol: REDIS, endpoint, headers };
}

export function factsOf({ headers }: ByteCallHead): Facts {
  return {
    command: headerValue(headers, "command") ?? "UNKNOWN",
    database: headerValue(headers, "database") ?? "0",
    resp: headerValue(headers, "resp") ?? "2",
    isQueued: headerValue(headers, "inside") !== undefined,
    reply: headerValue(headers, "reply"),
  };
}

/** Such as `redis://cache:6379`. */
export function serverUrl(head: ByteCallHead): string {
  const endpoint = parseEndpoint(head.endpoint);
  return endpoint ? formatOrigin(REDIS, endpoint) : head.endpoint;
}

/** On the `end` of an answer that the server gave in something other than RESP, and that isn't whole in the file. */
export const UNREAD: Header = ["answer", "unread"];
