import { parseEndpoint } from "../model/address.ts";
import type { OpenEvent, OpeningEvent, RequestEvent } from "../model/events.ts";
import { connectionHead } from "../protocols/connection/connection.ts";

// Format version 1 and HAR know only HTTP requests. Both keep a connection that failed as a CONNECT to `host:port`.

export function fromConnectRequest(request: RequestEvent): OpeningEvent {
  const { time, call, method, url, headers } = request;
  const endpoint = method === "CONNECT" ? parseEndpoint(url) : undefined;
  return endpoint ? { kind: "open", time, call, ...connectionHead(endpoint), headers } : request;
}

export function toConnectRequest({ time, call, endpoint, headers }: OpenEvent): RequestEvent {
  return { kind: "request", time, call, method: "CONNECT", url: endpoint, version: "1.1", headers };
}
