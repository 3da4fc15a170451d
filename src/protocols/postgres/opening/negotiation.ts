import { ENCRYPTION_REQUEST_BYTES, encryptionAskedIn } from "../../../wire/postgres/first-packet.ts";
import type { Negotiation } from "../../negotiation.ts";
import { expectedClient } from "./expected-client.ts";

export const POSTGRES_ALPN = "postgresql";

/** https://www.postgresql.org/docs/current/protocol-flow.html#PROTOCOL-FLOW-SSL */
export const negotiation: Negotiation = {
  requestIn(bytes) {
    const asked = encryptionAskedIn(bytes);
    return asked && { size: ENCRYPTION_REQUEST_BYTES, isForTls: asked === "tls" };
  },
  agreeing: "S".charCodeAt(0),
  declining: "N".charCodeAt(0),
  library: "libpq",
  expectedClient,
};
