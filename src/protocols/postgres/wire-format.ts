import { parseFirstPacket } from "../../wire/postgres/first-packet.ts";
import type { WireFormat } from "../wire-format.ts";
import { negotiation, POSTGRES_ALPN } from "./opening/negotiation.ts";

const IS_OFF = /^(?:f|false|off|no?|0)$/i;

export const wireFormat: WireFormat = {
  name: "PostgreSQL",
  alpn: POSTGRES_ALPN,
  negotiation,
  recognizes(bytes) {
    const packet = parseFirstPacket(bytes);
    if (typeof packet !== "object") return packet === "incomplete" ? undefined : false;
    // A replication connection is a stream of the log in both directions, which has no calls in it.
    return packet.kind === "cancel" || IS_OFF.test(packet.parameters.get("replication") ?? "off");
  },
  serve: async (program, route, serving) => (await import("./serve/serve.ts")).serve(program, route, serving),
};
