import { NO_BYTES } from "../../../model/bytes.ts";
import type { Codecs } from "../../../model/codecs.ts";
import type { Channel, Part } from "../../../model/exchange.ts";
import { CLOSED, type Failure, failureOf } from "../../../model/failure.ts";
import { Queue } from "../../../model/queue.ts";
import { deferred } from "../../../model/waiting.ts";
import { BatchWriter } from "../../../wire/batch-writer.ts";
import type { Peer } from "../../../wire/peer.ts";
import { Mailbox } from "../../mailbox.ts";
import type { Route } from "../../wire-format.ts";
import { refusal } from "../replay/own-replies.ts";
import { Backlog } from "./backlog.ts";
import type { Command } from "./command.ts";
import { type Receiver, ServerReplies } from "./server-replies.ts";

export interface LinkHost {
  readonly route: Route;
  readonly codecs: Codecs;
  /** The way to the program for what belongs to no call. */
  unclaimed(): Receiver;
  /** `failCalls` tells the calls that are still open. */
  onServerEnded(ending: Failure, failCalls: () => Promise<void>): Promise<void>;
}

/**
 * The server's side of one of the program's connections. Commands reach the server in the order in which the program
 * sent them, and only after it has been told the settings of those that were answered without it.
 */
export class ServerLink {
  /** Resolves when a server's connection has ended. */
  listening: Promise<void> | undefined;
  readonly #host: LinkHost;
  readonly #replies: ServerReplies;
  readonly #order = new Queue<Command>();
  /** The parts of the commands that are too large to hold. */
  readonly #uploads = new Map<Command, Mailbox>();
  readonly #backlog = new Backlog();
  readonly #resuming = new Map<Command, () => void>();
  #server: Peer | undefined;
  #output: BatchWriter | undefined;
  #isAdvancing = false;
  #advanced: Promise<void> | undefined;
  /** Set once nothing more can be sent: what a command gets instead. */
  #broken: Part[] | undefined;

  constructor(host: LinkHost) {
    this.#host = host;
    this.#replies = new ServerReplies(host.unclaimed);
    if (host.route.server) this.#attach(host.route.server);
  }

  /** Takes in the program's next command, before it is known who will answer it. */
  enter(command: Command): void {
    this.#order.push(command);
  }

  /** The program has had the command's reply, from whomever. */
  noteReplied(command: Command): void {
    if (command.route !== "undecided") return;
    command.route = "answered";
    this.#wake();
  }

  /** `parts` matter only for a command that is too large to hold. Any other has its own bytes, without its context. */
  forward(command: Command, parts: readonly Part[]): Channel {
    if (!command.bytes) this.#uploads.set(command, new Mailbox());
    const channel = this.#channelOf(command);
    void channel.write(parts);
    command.route = "live";
    this.#wake();
    return channel;
  }

  /** Has the server take up a listening call whose reply was replayed. */
  async resume(command: Command): Promise<Channel> {
    const restored = deferred();
    this.#resuming.set(command, restored.resolve);
    this.#wake();
    await restored.promise;
    if (this.#broken) void command.fromServer.put(this.#broken);
    return this.#channelOf(command);
  }

  /** Resolves when there is room for more commands. */
  async room(): Promise<void> {
    await this.#output?.room();
  }

  /** Sends what is still to be sent. Then it closes the connection like `ending`, or without one, only its output. */
  async end(ending?: Failure): Promise<void> {
    for (const resolve of this.#resuming.values()) resolve();
    await this.#advanced;
    await this.#output?.flushed();
    if (ending) this.#server?.end(ending);
    else await this.#server?.endOutput();
  }

  #channelOf(command: Command): Channel {
    const upload = this.#uploads.get(command);
    return {
      read: () => command.fromServer.read(),
      async write(parts): Promise<void> {
        if (parts.some(({ kind }) => kind === "failure")) command.fromServer.close();
        await upload?.put(parts);
      },
    };
  }

  #wake(): void {
    if (!this.#isAdvancing) this.#advanced = this.#advance();
  }

  /** Where nothing has to be waited for, as while recording, a command is sent before this returns. */
  async #advance(): Promise<void> {
    this.#isAdvancing = true;
    for (;;) {
      const next = this.#order.first;
      const isLive = next?.route === "live";
      if (next?.route === "answered") {
        this.#order.shift();
        this.#backlog.add(next);
        continue;
      }
      const resumed = [...this.#resuming].filter(([{ route }]) => route === "answered");
      if (!isLive && resumed.length === 0) break;
      if (!this.#broken && (!this.#server || !this.#backlog.isEmpty)) await this.#prepare();
      for (const [command, resolve] of resumed) if (this.#resuming.delete(command)) resolve();
      if (!next || !isLive) continue;
      this.#order.shift();
      if (this.#broken) void next.fromServer.put(this.#broken);
      else this.#send(next);
      if (!next.bytes) await this.#upload(next);
    }
    this.#isAdvancing = false;
  }

  #send(command: Command): void {
    this.#output?.write(command.bytes ?? NO_BYTES);
    this.#backlog.noteSent(command);
    this.#replies.expect(command);
  }

  async #upload(command: Command): Promise<void> {
    const upload = this.#uploads.get(command);
    for (let isOver = !!this.#broken; upload && !isOver; await this.room()) {
      for (const part of await upload.read()) {
        if (part.kind === "data") this.#output?.write(part.bytes);
        // Whatever came next would be taken for the rest of this command.
        if (part.kind === "failure") this.#server?.end(part);
        isOver ||= part.kind !== "data";
      }
    }
    upload?.close();
    this.#uploads.delete(command);
  }

  /** Each reply is waited for, since a command must not run in another database, or as another user. */
  async #prepare(): Promise<void> {
    try {
      if (!this.#server) this.#attach(await this.#host.route.dial([]));
    } catch (error) {
      this.#broken = [{ kind: "failure", ...failureOf(error) }];
      return;
    }
    const restore = async (command: Command): Promise<void> => {
      this.#output?.write(command.bytes ?? NO_BYTES);
      const error = await new Promise<string | undefined>((resolve) => this.#replies.expect(command, resolve));
      if (error === undefined || command.isQueued || command.hasFailed) return;
      // The rest of an error may repeat a password.
      const why = `the real server answered ${error.split(" ")[0]} to this connection's replayed ${command.name}`;
      this.#broken ??= refusal(`this command was not sent: ${why}`);
    };
    await Promise.all(this.#backlog.take().map(restore));
  }

  #attach(server: Peer): void {
    this.#server = server;
    this.#output = new BatchWriter(server);
    this.listening = this.#listen(server);
  }

  async #listen(server: Peer): Promise<void> {
    for (await server.ready(); server.hasInput; await server.ready()) {
      const bytes = server.take();
      await this.#replies.take(bytes, this.#host.codecs.latin1(bytes));
    }
    const ending = server.ending ?? CLOSED;
    this.#broken = [{ kind: "failure", ...ending }];
    await this.#host.onServerEnded(ending, () => this.#replies.fail(ending));
  }
}
