import { formatEndpoint } from "../../../model/address.ts";
import { concatBytes } from "../../../model/bytes.ts";
import { failedChannel } from "../../../model/channels.ts";
import type { Channel, Part } from "../../../model/exchange.ts";
import type { Failure } from "../../../model/failure.ts";
import { CLOSED } from "../../../model/failure.ts";
import { BatchWriter } from "../../../wire/batch-writer.ts";
import type { Peer } from "../../../wire/peer.ts";
import { ReplyOrder } from "../../reply-order.ts";
import type { Route, Serving } from "../../wire-format.ts";
import { mayBlock } from "../command-table.ts";
import { type Facts, headFor } from "../head.ts";
import { refusal } from "../replay/own-replies.ts";
import { Command } from "./command.ts";
import { CommandSplitter, type Piece } from "./command-splitter.ts";
import { loginObjection, objectionTo } from "./objections.ts";
import { type CallHost, ProgramSide } from "./program-side.ts";
import { ServerLink } from "./server-link.ts";
import type { Receiver } from "./server-replies.ts";
import { SessionState } from "./session-state.ts";
import { contextBytes } from "./transaction.ts";

/** A last command followed this soon by the end of input is a half-close, and not a program giving up. */
const HALF_CLOSE_MS = 50;
/** After a read of this size more is likely to be waiting, and it would come within this time. */
const FULL_READ_BYTES = 8 * 1024;
const NEXT_READ_MS = 1000;

/** One of the program's connections. It never waits for a reply before it reads on, since a pipeline doesn't either. */
export class Connection {
  readonly #program: Peer;
  readonly #route: Route;
  readonly #serving: Serving;
  readonly #output: BatchWriter;
  readonly #host: CallHost;
  readonly #link: ServerLink;
  readonly #state = new SessionState();
  readonly #open = new Map<ProgramSide, Promise<void>>();
  #latest: Command | undefined;
  /** How many bytes the program had sent before the piece in hand. */
  #offset = 0;
  #lastInput = 0;
  /** The way to the server, once the connection no longer carries calls. */
  #unread: Pick<Channel, "write"> | undefined;
  #hasLeft = false;
  #isClosed = false;
  #fault: { readonly error: unknown } | undefined;

  constructor(program: Peer, route: Route, serving: Serving) {
    const { codecs } = serving;
    this.#program = program;
    this.#route = route;
    this.#serving = serving;
    this.#output = new BatchWriter(program);
    this.#host = {
      order: new ReplyOrder(this.#output),
      codecs,
      onReplied: (command) => {
        this.#link.noteReplied(command);
        if (command.name === "QUIT" && !command.hasFailed) this.#close(CLOSED);
      },
      onFailed: (failure) => this.#close(failure),
    };
    this.#link = new ServerLink({
      route,
      codecs,
      unclaimed: () => this.#unclaimed(),
      onServerEnded: async (ending, failCalls) => {
        if (!this.#hasLeft && !this.#isClosed) await failCalls();
        this.#close(this.#hasLeft ? CLOSED : ending);
      },
    });
  }

  async serve(): Promise<void> {
    const [program, splitter] = [this.#program, new CommandSplitter()];
    let [isPassing, lastSize] = [false, 0];
    const mayHaveMore = (): boolean =>
      lastSize >= FULL_READ_BYTES && performance.now() - this.#lastInput < NEXT_READ_MS;
    this.#serving.keepOpenWhile(() => isPassing || mayHaveMore());
    for (await program.ready(); program.hasInput; await program.ready()) {
      const bytes = program.take();
      [isPassing, lastSize] = [true, bytes.length];
      for (const piece of splitter.take(bytes, this.#serving.codecs.latin1(bytes))) {
        const taken = this.#isClosed ? undefined : this.#take(piece);
        this.#offset += piece.bytes.length;
        if (taken) await taken;
      }
      await this.#link.room();
      this.#lastInput = performance.now();
      isPassing = false;
    }
    [isPassing, lastSize] = [true, 0];
    const ending = program.ending ?? CLOSED;
    this.#hasLeft = true;
    const isSoon = this.#open.size > 0 && performance.now() - this.#lastInput < HALF_CLOSE_MS;
    await this.#unread?.write([{ kind: "end" }]);
    if (ending.reason === "closed" && (isSoon || this.#unread) && !splitter.isInCommand) {
      await this.#link.end();
      await this.#link.listening;
    }
    for (const call of this.#open.keys()) call.leave(ending);
    await this.#link.end(ending);
    isPassing = false;
    await Promise.all(this.#open.values());
    this.#close(CLOSED);
    await this.#output.flushed();
    if (this.#fault) throw this.#fault.error;
  }

  /** Gives a promise only where there is something to wait for, so that a pipeline's calls begin in one tick. */
  #take(piece: Piece): Promise<void> | undefined {
    const data: Part = { kind: "data", bytes: piece.bytes };
    if (this.#unread) return this.#unread.write([data]);
    if (piece.kind === "unreadable") return this.#stopReading(data);
    const end: Part[] = piece.isLast ? [{ kind: "end" }] : [];
    if (piece.kind === "more") return this.#latest?.fromProgram.put([data, ...end]);
    const command = new Command(piece.words, piece.isCut ? undefined : piece.bytes);
    const facts = this.#state.enter(command);
    if (command.expects === "everything") return this.#stopReading(data);
    const context = command.bytes ? contextBytes(command) : [];
    this.#latest = piece.isLast ? undefined : command;
    this.#begin(command, facts, [{ kind: "data", bytes: concatBytes([...context, piece.bytes]) }, ...end]);
    return undefined;
  }

  #begin(command: Command, facts: Facts, arrived: readonly Part[]): void {
    const [link, { login, transaction }] = [this.#link, this.#state];
    const program = new ProgramSide(command, this.#host);
    const resume = async (): Promise<Channel> => {
      const message = loginObjection(login);
      return message ? failedChannel({ reason: "closed", message }) : link.resume(command);
    };
    link.enter(command);
    const responding = this.#serving.responderFor().respond({
      request: headFor(formatEndpoint(this.#route.endpoint), facts),
      arrived,
      program,
      sender: { offset: this.#offset },
      objection: () => objectionTo(command, login, transaction),
      mayBlock: !command.isQueued && command.bytes !== undefined && mayBlock(command.name, command.words),
      resume: command.listens ? resume : undefined,
      closing: command.listens ? program.closing : undefined,
      forward: (parts) => link.forward(command, parts),
    });
    const onFault = (error: unknown): void => {
      this.#fault ??= { error };
      this.#close({ reason: "reset", message: "a call couldn't be answered" });
    };
    this.#open.set(
      program,
      responding.catch(onFault).then(() => void this.#open.delete(program)),
    );
  }

  /** The rest goes through untouched, and is named as not recorded. A replay refuses it. */
  async #stopReading(first: Part): Promise<void> {
    await this.#latest?.fromProgram.put([{ kind: "end" }]);
    if (!this.#serving.passUnread(this.#route.endpoint)) {
      this.#unread = { write: async () => {} };
      const why = "what the program now sends on this connection can't be replayed";
      return new ProgramSide(Command.of("QUIT"), { ...this.#host, onReplied: () => this.#close(CLOSED) }).write(
        refusal(why),
      );
    }
    const rest = new Command([], undefined);
    rest.expects = "everything";
    this.#link.enter(rest);
    const server = this.#link.forward(rest, [first]);
    this.#unread = server;
    void server.read().then(([part]) => {
      rest.fromServer.close();
      if (part && part.kind !== "end") this.#close(CLOSED);
    });
  }

  #unclaimed(): Receiver {
    this.#serving.passUnread(this.#route.endpoint);
    return this.#host.order.notice().write;
  }

  #close(like: Failure): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    if (!this.#hasLeft) for (const call of this.#open.keys()) call.leave(like);
    void this.#output.flushed().then(() => this.#program.end(like));
  }
}
