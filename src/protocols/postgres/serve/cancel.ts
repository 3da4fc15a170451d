import { hexOf } from "../../../model/bytes.ts";
import type { Channel, Part } from "../../../model/exchange.ts";
import { failureOf } from "../../../model/failure.ts";
import type { Header } from "../../../model/http.ts";
import type { Peer } from "../../../wire/peer.ts";
import { type CancelPacket, cancelPacket } from "../../../wire/postgres/first-packet.ts";
import type { Route, Serving } from "../../wire-format.ts";
import { headFor } from "../head.ts";
import { NO_REQUEST, requestBytes } from "../request.ts";
import type { Step } from "./step.ts";

export interface Cancellable {
  readonly identity: readonly Header[];
  /** The step that is being answered. */
  readonly current: Step | undefined;
  /** The real server's key. In a fork, the program may have been given another. */
  readonly serverKey: Uint8Array | undefined;
}

/** A request to cancel comes on a connection of its own, and names its target only by the key. */
const byKey = new Map<string, Cancellable>();

/** Gives a function to call when the connection is over. */
export function allowCancelling(key: Uint8Array | undefined, connection: Cancellable): () => void {
  const name = key && hexOf(key);
  if (name) byKey.set(name, connection);
  return () => void (name && byKey.delete(name));
}

/** The call's request is the statement to be cancelled, and never the key. The server answers only by hanging up. */
export async function serveCancel(program: Peer, packet: CancelPacket, route: Route, serving: Serving): Promise<void> {
  const target = byKey.get(hexOf(packet.key));
  const asks = target?.current?.asks;
  const statement = asks?.kind === "statement" ? asks : undefined;
  const table = statement?.headers.filter(([name]) => name === "table") ?? [];
  // A request to cancel that comes after its statement has no effect, and timing decides whether it is made, so it is routine.
  const headers: Header[] = [...(target?.identity ?? []), ["command", "CANCEL"], ...table];
  if (!statement) headers.push(["routine", "true"]);
  let { server } = route;
  async function askServer(): Promise<Part[]> {
    server ??= await route.dial([]);
    void server.write(cancelPacket(target?.serverKey ?? packet.key));
    while (!server.ending && !program.ending) await Promise.race([server.more(), program.more()]);
    return [{ kind: "end" }];
  }
  function forward(): Channel {
    const unread = [askServer().catch((error: unknown): Part[] => [{ kind: "failure", ...failureOf(error) }])];
    return { read: async () => unread.pop() ?? [], write: async () => {} };
  }
  const bytes = requestBytes(statement?.request ?? NO_REQUEST);
  await serving.responderFor().respond({
    request: headFor(route, "cancel", headers),
    arrived: statement ? [{ kind: "data", bytes }, { kind: "end" }] : [{ kind: "end" }],
    program: { read: async () => [], write: async () => {} },
    forward,
  });
  program.end();
  server?.end();
}
