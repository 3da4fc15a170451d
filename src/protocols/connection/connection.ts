import { type Endpoint, formatEndpoint } from "../../model/address.ts";
import type { ByteCallHead } from "../../model/call-head.ts";
import type { Attempt } from "../../model/exchange.ts";
import { type ByteCall, type Call, endpointOf } from "../../model/run.ts";
import { PlainRedaction } from "../../redact/plain-redaction.ts";
import { plainViews } from "../plain-views.ts";
import type { Description, Protocol } from "../protocol.ts";

// A connection that fails never shows which protocol it was for, so the attempt is kept as a call of its own.

const NAME = "connection";

/** Released JSON and traces show such a call as the request that asks an HTTP proxy for a connection. */
const SHOWN_AS = { method: "CONNECT", version: "1.1" } as const;

const description: Description<ByteCall> = {
  name: ({ request }) => ({ method: SHOWN_AS.method, url: request.endpoint }),
  // Only a call from a HAR file has a response, which is the refusal of the proxy that saved it.
  result: ({ response }) => response && { status: response.status, isError: true },
  version: () => SHOWN_AS.version,
  firstLine: ({ request, response }, side) =>
    side === "request" ? `${SHOWN_AS.method} ${request.endpoint}` : `${response?.status} ${response?.reason}`,
  decoder: () => undefined,
  isWrite: () => false,
  spanAttributes: () => ({ "http.request.method": SHOWN_AS.method, "network.protocol.version": SHOWN_AS.version }),
};

export const connection: Protocol<ByteCallHead, ByteCall> = {
  name: NAME,
  wireFormats: [],
  description,
  redaction: (redactor, onUnchecked) => new PlainRedaction(redactor, onUnchecked),
  views: (settings) => plainViews(description, settings),
  isSameStep: ({ endpoint }, live) => endpoint === endpointOf(live),
};

export function connectionHead(endpoint: Endpoint): ByteCallHead {
  return { protocol: NAME, endpoint: formatEndpoint(endpoint), headers: [] };
}

/** The step at which a recorded connection failed. Undefined for a call that got as far as a request. */
export function failedLayer({ request, failure }: Call): Attempt["layer"] | undefined {
  if (request.kind !== "open" || request.protocol !== NAME || !failure) return undefined;
  return failure.reason === "certificate" || failure.reason === "tls" ? "tls" : "tcp";
}
