import { concatBytes } from "../../../model/bytes.ts";
import { messageOf } from "../../../model/errors.ts";
import type { Channel, FailurePart, Part } from "../../../model/exchange.ts";
import { CLOSED, failureOf } from "../../../model/failure.ts";
import { deferred } from "../../../model/waiting.ts";
import type { Peer } from "../../../wire/peer.ts";
import { AUTH, authMessage } from "../../../wire/postgres/authentication.ts";
import { fieldsOf } from "../../../wire/postgres/fields.ts";
import type { StartUpPacket } from "../../../wire/postgres/first-packet.ts";
import { bytesOfAll, type Message, messagesOf, SERVER } from "../../../wire/postgres/messages.ts";
import { errorMessage, readReport } from "../../../wire/postgres/server-messages.ts";
import type { Route, Serving } from "../../wire-format.ts";
import { LiveLogin } from "./live-login.ts";
import { keptOf, replayLogin } from "./replayed-login.ts";
import { startUpHead } from "./start-up-calls.ts";

/** A connection to the real server that has logged in, and whose first ReadyForQuery has been read. */
export interface Backend {
  readonly server: Peer;
  /** The body of its BackendKeyData. */
  readonly cancelKey: Uint8Array | undefined;
}

/** A program's connection that has been told that the server is ready. */
export interface Opened {
  /** The body of the BackendKeyData that the program was given. No two open connections share one. */
  readonly cancelKey: Uint8Array | undefined;
  /** Undefined if the start-up was answered from a recording. */
  readonly backend: Backend | undefined;
  /** Logs in now, for a fork that goes live on this connection. Rejects with a message for the user. */
  logIn(): Promise<Backend>;
}

const INVALID_AUTHORIZATION = "28000";
const CLOSED_PART: FailurePart = { kind: "failure", ...CLOSED };

/** Serves the start-up as one call. Undefined if the connection ended there, in which case both sides are closed. */
export async function openConnection(
  program: Peer,
  packet: StartUpPacket,
  route: Route,
  serving: Serving,
): Promise<Opened | undefined> {
  let server: Peer | undefined;
  let live: LiveLogin | undefined;
  const answer: Part[] = [];
  const answered = deferred<Part[]>();

  async function askServer(): Promise<Part[]> {
    server = route.server ?? (await route.dial([]));
    const login = new LiveLogin(server, packet, route, { program });
    live = login;
    await login.run().catch((error: unknown) => {
      const text = `codeinstances: ${messageOf(error)}`;
      login.said.push(errorMessage({ severity: "FATAL", code: INVALID_AUTHORIZATION, text }));
    });
    noteObstacles(login, route);
    const isWhole = login.gaveUp || login.said.some(({ type }) => type === SERVER.ready || type === SERVER.error);
    const bytes = bytesOfAll(keptOf(login));
    const ending: Part = isWhole ? { kind: "end" } : { ...CLOSED_PART, ...server.ending };
    return bytes.length > 0 ? [{ kind: "data", bytes }, ending] : [ending];
  }

  function forward(): Channel {
    const unread = [askServer().catch((error: unknown): Part[] => [{ kind: "failure", ...failureOf(error) }])];
    // All that the program can still send is that it has left.
    return { read: async () => unread.pop() ?? [], write: async () => server?.end() };
  }

  // A program that leaves because it was asked for a password has had its answer. Any other has stopped waiting for one.
  const leaving = program.left().then(() => (live?.asked === undefined ? [CLOSED_PART] : answered.promise));
  const unread = [Promise.race([leaving, answered.promise])];
  const channel: Channel = {
    read: async () => unread.pop() ?? [],
    async write(parts): Promise<void> {
      answer.push(...parts);
      if (parts.some(({ kind }) => kind !== "data")) answered.resolve([]);
    },
  };
  const request = startUpHead(route, packet);
  const sender = { offset: 0 };
  await serving.responderFor().respond({ request, arrived: [{ kind: "end" }], program: channel, forward, sender });
  const kept = messagesOf(concatBytes(answer.flatMap((part) => (part.kind === "data" ? [part.bytes] : []))));
  const { said, password } = live
    ? finishLive(program, live)
    : await replayLogin(program, packet, kept, route.opening?.mayGoLive ?? false);
  if (said.at(-1)?.type !== SERVER.ready) {
    program.end(answer.find((part) => part.kind === "failure"));
    server?.end();
    return undefined;
  }
  const cancelKey = cancelKeyIn(said);
  return { cancelKey, backend: server && { server, cancelKey }, logIn: () => logIn(packet, route, password) };
}

function finishLive(program: Peer, { said, given, isAccepted }: LiveLogin): Awaited<ReturnType<typeof replayLogin>> {
  const rest = said.slice(given);
  if (isAccepted) rest.splice(rest[0]?.type === SERVER.negotiateVersion ? 1 : 0, 0, authMessage(AUTH.ok));
  void program.write(bytesOfAll(rest));
  return { said };
}

/** The two ways in which a login fails for a client that needs the real server, and that nobody could speak for. */
function noteObstacles({ said, gaveUp, isInClientsPlace }: LiveLogin, { secure, opening }: Route): void {
  const error = said.find(({ type }) => type === SERVER.error);
  const { code, text = "" } = error ? readReport(error) : {};
  if (secure && gaveUp && isInClientsPlace) opening?.noteObstacle?.("channel-binding");
  else if (secure && code === INVALID_AUTHORIZATION && /certificate/i.test(text))
    opening?.noteObstacle?.("client-certificate");
}

async function logIn(packet: StartUpPacket, route: Route, password: Uint8Array | undefined): Promise<Backend> {
  const server = await route.dial([]);
  const login = new LiveLogin(server, packet, route, { password });
  try {
    await login.run();
    const last = login.said.at(-1);
    if (last?.type === SERVER.ready) return { server, cancelKey: cancelKeyIn(login.said) };
    throw new Error(last?.type === SERVER.error ? readReport(last).text : "the server closed the connection");
  } catch (error) {
    server.end();
    throw error;
  }
}

function cancelKeyIn(messages: readonly Message[]): Uint8Array | undefined {
  const key = messages.find(({ type }) => type === SERVER.backendKey);
  return key && fieldsOf(key).rest();
}
