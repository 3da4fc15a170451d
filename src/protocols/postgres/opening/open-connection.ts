import { concatBytes } from "../../../model/bytes.ts";
import type { Channel, Part } from "../../../model/exchange.ts";
import { failureOf } from "../../../model/failure.ts";
import type { Peer } from "../../../wire/peer.ts";
import { fieldsOf, int32, message } from "../../../wire/postgres/fields.ts";
import type { StartUpPacket } from "../../../wire/postgres/first-packet.ts";
import { bytesOfAll, type Message, MessageSplitter, messagesOf, SERVER } from "../../../wire/postgres/messages.ts";
import { readReport } from "../../../wire/postgres/server-messages.ts";
import type { Route, Serving } from "../../wire-format.ts";
import { headFor, identityHeaders } from "../head.ts";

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

const AUTHENTICATION_OK = message(SERVER.authentication, int32(0));

/** Serves the start-up as one call. Undefined if the connection ended there, in which case both sides are closed. */
export async function openConnection(
  program: Peer,
  packet: StartUpPacket,
  route: Route,
  serving: Serving,
): Promise<Opened | undefined> {
  let server: Peer | undefined;
  let live: Message[] | undefined;
  let given: Message[] = [];
  async function askServer(): Promise<Part[]> {
    server = route.server ?? (await route.dial([]));
    live = await greeting(server, packet, program);
    const kept: Part = {
      kind: "data",
      bytes: bytesOfAll(live.map((one) => withSecret(one, (size) => new Uint8Array(size)))),
    };
    const isWhole = live.some(({ type }) => type === SERVER.ready || type === SERVER.error);
    return [
      kept,
      isWhole ? { kind: "end" } : { kind: "failure", ...failureOf(new Error("the connection was closed")) },
    ];
  }
  function forward(): Channel {
    const unread = [askServer().catch((error: unknown): Part[] => [{ kind: "failure", ...failureOf(error) }])];
    return { read: async () => unread.pop() ?? [], write: async () => {} };
  }
  const answer: Uint8Array[] = [];
  const channel: Channel = {
    read: async () => [],
    write: async (parts) => void answer.push(...parts.flatMap((part) => (part.kind === "data" ? [part.bytes] : []))),
  };
  const request = headFor(route, "start-up", identityHeaders(packet.parameters));
  await serving.responderFor().respond({ request, arrived: [{ kind: "end" }], program: channel, forward });
  const random = (size: number): Uint8Array => crypto.getRandomValues(new Uint8Array(size));
  given = live ?? messagesOf(concatBytes(answer)).map((one) => withSecret(one, random));
  const isReady = given.at(-1)?.type === SERVER.ready;
  if (!live && isReady) given.splice(given[0]?.type === SERVER.negotiateVersion ? 1 : 0, 0, AUTHENTICATION_OK);
  void program.write(bytesOfAll(given));
  if (!isReady) {
    program.end();
    server?.end();
    return undefined;
  }
  const cancelKey = cancelKeyIn(given);
  return { cancelKey, backend: server && { server, cancelKey }, logIn: () => logIn(packet, route) };
}

async function logIn(packet: StartUpPacket, route: Route): Promise<Backend> {
  const server = await route.dial([]);
  const messages = await greeting(server, packet, undefined);
  const last = messages.at(-1);
  if (last?.type === SERVER.ready) return { server, cancelKey: cancelKeyIn(messages) };
  server.end();
  throw new Error(last?.type === SERVER.error ? readReport(last).text : "the server asks for a password");
}

/** What the server says up to its first ReadyForQuery. Authentication goes between it and the program, and isn't kept. */
async function greeting(server: Peer, packet: StartUpPacket, program: Peer | undefined): Promise<Message[]> {
  const splitter = new MessageSplitter();
  const said: Message[] = [];
  let isAuthenticated = false;
  void server.write(packet.bytes);
  while (!splitter.broken && (server.hasInput || !server.ending) && !program?.ending) {
    await Promise.race([server.ready(), ...(program && !isAuthenticated ? [program.ready()] : [])]);
    if (program?.hasInput && !isAuthenticated) void server.write(program.take());
    const messages = splitter.push(server.take());
    for (const [index, one] of messages.entries()) {
      if (one.type === SERVER.authentication) {
        isAuthenticated = fieldsOf(one).int32() === 0;
        if (!program && !isAuthenticated) return said;
        void program?.write(bytesOfAll([...said.splice(0), one]));
      } else said.push(one);
      if (one.type !== SERVER.ready && one.type !== SERVER.error) continue;
      server.unread(concatBytes([bytesOfAll(messages.slice(index + 1)), splitter.rest()]));
      return said;
    }
  }
  return said;
}

/** Whoever has the secret in BackendKeyData can cancel the connection's statements, so the file doesn't keep it. */
function withSecret(one: Message, secretOf: (size: number) => Uint8Array): Message {
  if (one.type !== SERVER.backendKey) return one;
  const fields = fieldsOf(one);
  return message(one.type, fields.bytes(4), secretOf(fields.rest().length));
}

function cancelKeyIn(messages: readonly Message[]): Uint8Array | undefined {
  const key = messages.find(({ type }) => type === SERVER.backendKey);
  return key && fieldsOf(key).rest();
}
