// What shims, stand-ins and the gate ask of the recorder itself. See docs/shim-protocol.md.
import { parseEndpoint } from "../model/address.ts";
import { answerAndClose, turnAway } from "../protocols/http/serve/own-answer.ts";
import type { Peer } from "../wire/peer.ts";
import type { ConnectionContext } from "./connection-context.ts";
import { answerDoor } from "./doors.ts";
import { serveGate } from "./gate/serve-gate.ts";

type Answerer = (asker: Peer, target: string, context: ConnectionContext) => Promise<void> | void;

/** Undefined for a request target that is no such question. */
export function answererFor(target: string, { session }: ConnectionContext): Answerer | undefined {
  const { commands, responder } = session;
  if (target.startsWith("/lookup?")) return answerLookup;
  if (target.startsWith("/gate/")) return serveGate;
  if (target.startsWith("/door?")) return answerDoor;
  if (target.startsWith("/command?")) return commands && ((standIn) => commands.serve(standIn, target, responder));
  if (target.startsWith("/debugger?")) return noteDebugger;
  return target.startsWith("/own?") ? noteOwnServer : undefined;
}

async function answerLookup(shim: Peer, target: string, { session, upstream }: ConnectionContext): Promise<void> {
  const host = parameterOf(target, "host");
  const addresses = await session.responder.lookup(host, () => upstream.lookup(host));
  // Native code in the same program may connect to these, and the gate then sees only the address.
  session.addressNames.note(host, addresses);
  answerAndClose(shim, 200, "OK", [["Content-Type", "application/json"]], JSON.stringify({ addresses }));
}

/** A shim connects to its own process's server directly, so this is all that we see of it. */
function noteOwnServer(shim: Peer, target: string, { session }: ConnectionContext): void {
  const endpoint = parseEndpoint(parameterOf(target, "endpoint"));
  if (endpoint) {
    session.responder.bypass(endpoint, "own");
    answerAndClose(shim, 200, "OK", [], "");
  } else turnAway(shim, 400, "Bad Request", "the endpoint must be HOST:PORT");
}

function noteDebugger(shim: Peer, target: string, { session }: ConnectionContext): void {
  const port = Number(parameterOf(target, "port"));
  if (port > 0) session.debuggerPorts.add(port);
  answerAndClose(shim, 200, "OK", [], "");
}

function parameterOf(target: string, name: string): string {
  return new URLSearchParams(target.slice(target.indexOf("?"))).get(name)?.toLowerCase() ?? "";
}
