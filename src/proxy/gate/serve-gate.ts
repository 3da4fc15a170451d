import { formatEndpoint, isUnixSocket } from "../../model/address.ts";
import { decodeUtf8, encodeLatin1 } from "../../model/bytes.ts";
import type { BypassReason } from "../../model/events.ts";
import type { Responder } from "../../model/exchange.ts";
import { turnAway } from "../../protocols/http/serve/own-answer.ts";
import type { Peer } from "../../wire/peer.ts";
import type { ConnectionContext, ServedSession } from "../connection-context.ts";
import { serveTunnel } from "../tunnel/serve-tunnel.ts";
import { sniff } from "../tunnel/sniff.ts";
import { judgeDatagram, judgeLookup } from "./datagrams.ts";
import { type LedConnection, letConnectionsDrain, whileLed } from "./led-connections.ts";
import { answer, bytesIn, exemptionOf, type Question, readQuestion, refuse } from "./question.ts";
import { isSystemSocket } from "./system-sockets.ts";

const LEADING = encodeLatin1("HTTP/1.1 100 Leading\r\n\r\n");

/** Answers one question from the gate. `target` is `/gate/KIND?…`. */
export async function serveGate(gate: Peer, target: string, context: ConnectionContext): Promise<void> {
  if (target.startsWith("/gate/ending?")) {
    await letConnectionsDrain(target.endsWith("outlived"), context);
    return answer({ gate }, "taken");
  }
  const question = readQuestion(gate, target, context);
  if (question && context.session.commands?.isInside(Number(question.query.get("pid"))))
    return answer(question, "pass");
  switch (question && /^\/gate\/(\w+)\?/.exec(target)?.[1]) {
    case "stream":
      return question && judgeStream(question, context);
    case "opaque":
      return question && judgeOpaque(question, context);
    case "datagram":
      return question && judgeDatagram(question, context);
    case "lookup":
      return question && judgeLookup(question, context);
    case "unreadable":
      return question && noteUnreadable(question, context);
    case "command":
      return question && noteCommand(question, context);
    default:
      return turnAway(gate, 400, "Bad Request", "the gate asks no such question");
  }
}

/** A TCP or Unix connection, which the gate can lead to us. */
async function judgeStream(question: Question, context: ConnectionContext): Promise<void> {
  const { gate, endpoint, address, process, query } = question;
  const { session } = context;
  if (session.doors.has(formatEndpoint(address))) return answer(question, "pass");
  if (query.has("unused")) return passOrRefuse(question, "unused", context);
  if (query.has("opening")) {
    const opening = bytesIn(question, "opening");
    if (opening.length === 0 || sniff(opening)?.kind === "other") return passOrRefuse(question, "not-http", context);
  } else if (settleUntouched(question, context, endpoint.host === address.host)) return;
  else if (query.has("can-look")) return answer(question, "lookFirst");
  void gate.write(LEADING);
  const led: LedConnection = { program: gate, endpoint, process };
  const followed = { ...session, responder: following(led, session.responder) };
  const served = query.has("distrusts") ? leavingTlsAlone(followed, process) : followed;
  const client = { pid: Number(query.get("pid")), connection: `socket-${query.get("socket")}` };
  await whileLed(led, session, () =>
    serveTunnel({ program: gate, endpoint, fromShim: true, ...client }, { ...context, session: served }),
  );
}

/** Something that the gate can only let through or stop. */
function judgeOpaque(question: Question, context: ConnectionContext): void {
  if (context.session.doors.has(formatEndpoint(question.address))) answer(question, "pass");
  else if (!settleUntouched(question, context, true)) passOrRefuse(question, "out-of-reach", context);
}

/**
 * Answers for a connection that is none of the recording's business, and returns whether it did. `goesAsGiven` is false
 * where the program's address only stands for a name: even an untouched connection must then be made by the proxy.
 */
function settleUntouched(question: Question, context: ConnectionContext, goesAsGiven: boolean): boolean {
  const { endpoint, process, query } = question;
  const { session } = context;
  const isUnix = isUnixSocket(endpoint);
  const owner = isUnix && !isSystemSocket(endpoint) ? session.localSockets?.unix(endpoint) : undefined;
  const reason = exemptionOf(question, context, goesAsGiven);
  if (isSystemSocket(endpoint) || owner === "own" || session.debuggerPorts.has(endpoint.port)) answer(question, "pass");
  else if (reason && session.responder.bypass(endpoint, reason, process)) answer(question, "pass");
  // Programs often try a socket's path to see whether some daemon runs. That reaches nothing, and is no call.
  else if (isUnix && !owner && !query.has("exists") && !session.knows(endpoint))
    refuse(question, endpoint.host.includes(":@") ? "refused" : "ENOENT");
  else return false;
  return true;
}

function passOrRefuse(question: Question, reason: BypassReason, { session }: ConnectionContext): void {
  if (session.responder.bypass(question.endpoint, reason, question.process)) answer(question, "pass");
  else refuse(question, "refused");
}

function noteUnreadable(question: Question, { session }: ConnectionContext): void {
  session.onWarning(`the gate can't look into ${question.process}, so any UDP that it sends isn't stopped`);
  answer(question, "pass");
}

function noteCommand(question: Question, { session }: ConnectionContext): void {
  session.commands?.onStarting(
    Number(question.query.get("pid")),
    decodeUtf8(bytesIn(question, "words")).split("\0").slice(0, -1),
  );
  answer(question, "pass");
}

/** Stands for the rejections of a client that would reject us wherever it connects. */
class AllRejected extends Set<string> {
  override has(): boolean {
    return true;
  }
}

/** For a process that can't know of our authority. Showing it our certificate would only cost it the connection. */
function leavingTlsAlone(session: ServedSession, process: string): ServedSession {
  const { responder } = session;
  const bypass: Responder["bypass"] = (endpoint, reason) => {
    if (reason !== "after-rejection") return responder.bypass(endpoint, reason);
    // Without its id, so that many runs of one program make one warning.
    const name = process.replace(/ \(pid \d+\)$/, "");
    session.onWarning(
      `${name} was started without our variables, as by sudo or env -i, so its TLS can't be recorded or replayed; keep SSL_CERT_FILE and NODE_EXTRA_CA_CERTS for it`,
    );
    return responder.bypass(endpoint, "out-of-reach");
  };
  return { ...session, rejections: new AllRejected(), responder: { ...responder, bypass } };
}

/** Tells the responder, with all that a connection brings, which process made it, and learns what the connection holds. */
function following(led: LedConnection, responder: Responder): Responder {
  const { process } = led;
  return {
    connect(attempt): ReturnType<Responder["connect"]> {
      if (attempt.layer === "tls") led.holds = "calls";
      return responder.connect({ ...attempt, process });
    },
    respond(exchange): ReturnType<Responder["respond"]> {
      led.holds = "calls";
      return responder.respond({ ...exchange, process });
    },
    lookup: (host, resolve) => responder.lookup(host, resolve),
    bypass(endpoint, reason): boolean {
      const passes = responder.bypass(endpoint, reason, process);
      if (passes) led.holds ??= "untouched bytes";
      return passes;
    },
    datagram: (endpoint, sender) => responder.datagram(endpoint, sender),
  };
}
