// A client in native code, such as libpq, can't send CONNECT. Its shim asks for a door: an address on this machine at
// which each connection stands for one to a certain server. See docs/shim-protocol.md.
import { type Endpoint, formatEndpoint, parseEndpoint } from "../model/address.ts";
import type { FailureReason } from "../model/failure.ts";
import { answerAndClose, turnAway } from "../protocols/http/serve/own-answer.ts";
import type { Peer } from "../wire/peer.ts";
import type { ConnectionContext, ServedSession } from "./connection-context.ts";
import { exemptionOf } from "./tunnel/open-tunnel.ts";
import { serveTunnel } from "./tunnel/serve-tunnel.ts";
import { RESET } from "./tunnel/tunnel.ts";

interface Door {
  readonly port: number;
  /** The Unix socket at which it listens in place of a port. */
  readonly path: string | undefined;
  /** Why the latest connection through it couldn't be made. A door can only reset its side, so the shim asks. */
  failure?: FailureReason | undefined;
}

/** A session's doors, by their server and their client's policy. */
const doorsOf = new WeakMap<ServedSession, Map<string, Promise<Door>>>();

/** Answers `GET /door?…`, with `{}` if the client is to connect by itself. */
export async function answerDoor(shim: Peer, target: string, context: ConnectionContext): Promise<void> {
  const { session } = context;
  const query = new URLSearchParams(target.slice(target.indexOf("?")));
  const endpoint = parseEndpoint(query.get("endpoint") ?? "");
  if (!endpoint) return turnAway(shim, 400, "Bad Request", "the endpoint must be HOST:PORT or unix:PATH");
  const client = session.clients?.reportOn(query.get("connection") ?? "");
  const doors = doorsOf.get(session) ?? new Map<string, Promise<Door>>();
  doorsOf.set(session, doors);
  const key = JSON.stringify([formatEndpoint(endpoint), client]);

  async function open(to: Endpoint): Promise<Door> {
    const path = query.get("path") ?? undefined;
    const name = (): string => `door-${path ? path.split("/").at(-2) : port}`;
    const port: number = await context.openDoor(path, (program, own) => {
      door.failure = undefined;
      function tell(failure?: { readonly reason: FailureReason }): void {
        door.failure = failure?.reason;
        if (failure) program.end(RESET);
      }
      return serveTunnel(
        { program, endpoint: to, fromShim: true, client, tell },
        { ...own, sender: { connection: name() } },
      );
    });
    const door: Door = { port, path };
    session.doors.add(path ? `unix:${path}` : `127.0.0.1:${port}`);
    return door;
  }

  const isDirect = isMissingSocket(endpoint, query, context) || exemptionOf(endpoint, context) !== undefined;
  if (!isDirect && !doors.has(key)) doors.set(key, open(endpoint));
  const door = isDirect ? {} : await doors.get(key);
  answerAndClose(shim, 200, "OK", [["Content-Type", "application/json"]], JSON.stringify(door));
}

/** Programs often try a socket's path to see whether some daemon runs. That reaches nothing, and is no call. */
function isMissingSocket(endpoint: Endpoint, query: URLSearchParams, { session }: ConnectionContext): boolean {
  return query.has("missing") && !session.knows(endpoint);
}
