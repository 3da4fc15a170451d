import type { Peer } from "../../../wire/peer.ts";
import { parseFirstPacket } from "../../../wire/postgres/first-packet.ts";
import type { Route, Serving } from "../../wire-format.ts";
import { openConnection } from "../opening/open-connection.ts";
import { serveCancel } from "./cancel.ts";
import { Connection } from "./connection.ts";

export async function serve(program: Peer, route: Route, serving: Serving): Promise<void> {
  const bytes = program.take();
  const packet = parseFirstPacket(bytes);
  if (typeof packet !== "object") throw new TypeError("a connection was served before its first packet was whole");
  program.unread(bytes.subarray(packet.bytes.length));
  if (packet.kind === "cancel") return serveCancel(program, packet, route, serving);
  const opened = await openConnection(program, packet, route, serving);
  if (opened) await new Connection(program, packet, opened, route, serving).serve();
}
