// A server's process stays a command's call, with its stderr, its signals and its ending. We stand at both ends of that
// call, and take the JSON-RPC lines out before it sees them.

import { concatBytes, decodeUtf8, encodeUtf8, equalBytes } from "../../../model/bytes.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import type { Clock } from "../../../model/clock.ts";
import type { Channel, Exchange, Part } from "../../../model/exchange.ts";
import { deferred } from "../../../model/waiting.ts";
import type { Frame } from "../../../wire/command-frames.ts";
import { JsonRpcLines, type Piece } from "../../../wire/json-rpc-lines.ts";
import { endingParts, framesIn, partsOf } from "../../command/steps.ts";
import { Mailbox } from "../../mailbox.ts";
import type { McpExchange } from "../mcp-call.ts";
import { renumbered } from "../messages.ts";
import { PacedOutput } from "./paced-output.ts";
import { ProgramSide } from "./program-side.ts";
import { RealServer } from "./real-server.ts";

/**
 * Stands in the command's input for all the lines that were taken out. A replay waits for it as for any input, so what
 * the server did after it had been spoken to never comes before.
 */
const MARK = encodeUtf8("(JSON-RPC)\n");

/** A kept command, from the moment at which its first line of input has shown it to be a server. */
export class ServerCommand {
  /** What is left of the program's input for the command's call. */
  readonly input = new Mailbox();
  readonly real: RealServer;
  /** The program has closed its input, or has sent a signal. */
  readonly closing = deferred();
  readonly #program: PacedOutput;
  readonly #calls: ProgramSide;
  readonly #output = new JsonRpcLines();
  /** Whether the command's call leads to the real process, and so takes its input as that comes. */
  #isAttached = false;
  #isMarkPending = true;
  #isClosing = false;
  #hasEnded = false;

  constructor(
    command: Exchange<ByteCallHead>,
    head: ByteCallHead,
    responder: { respond(exchange: McpExchange): Promise<void> },
    clock: Clock,
  ) {
    this.#program = new PacedOutput(command.program, clock);
    this.real = new RealServer(
      () => command.forward([]),
      () => this.#calls.questionsAnswered(),
    );
    this.#calls = new ProgramSide({
      head,
      real: this.real,
      objection: () => command.objection?.(),
      respond: (exchange) => responder.respond(exchange),
      output: this.#program,
    });
    void this.input.put(partsOf({ kind: "stdin", bytes: MARK }).map((part) => ({ ...part, carriesCalls: true })));
  }

  get isResumable(): boolean {
    return !this.#isClosing && !this.#hasEnded;
  }

  /** Reads the program's input to its end. */
  async listen(source: Pick<Channel, "read">): Promise<void> {
    const lines = new JsonRpcLines();
    for (let parts = await source.read(); parts.length > 0; parts = await source.read()) {
      for (const part of parts) {
        const frames = framesIn(part);
        for (const frame of frames) await this.#takeFrame(frame, lines);
        if (frames.length > 0) continue;
        await this.#takeInput(lines.flush());
        this.#beginClosing();
        if (part.kind === "failure") this.#calls.close(part);
        await this.#pass([part]);
      }
    }
    void this.input.end();
  }

  /** What the command's call gives the program. */
  async write(parts: readonly Part[]): Promise<void> {
    const written: Promise<void>[] = [];
    const show = (pieces: readonly Piece[]): void => {
      for (const piece of pieces) {
        const isReplayed = piece.messages && !this.real.isRunning;
        const bytes = isReplayed ? renumbered(piece.bytes, this.#calls.ids) : piece.bytes;
        written.push(this.#calls.show(bytes, piece.messages && piece));
      }
    };
    const last = parts.findIndex((part) => part.kind !== "data" || framesIn(part).some(({ kind }) => kind === "exit"));
    for (const frame of parts.slice(0, last < 0 ? undefined : last).flatMap(framesIn)) {
      show(
        frame.kind === "stdout" ? this.#output.push(frame.bytes) : frame.kind === "closed" ? this.#output.flush() : [],
      );
      if (frame.kind !== "stdout") written.push(this.#program.write(partsOf(frame)));
    }
    if (last >= 0) {
      show(this.#output.flush());
      this.#hasEnded = true;
      this.#calls.close();
      written.push(this.#program.write(parts.slice(last)));
    }
    await Promise.all(written);
  }

  /** For when the command's call is sent on. */
  start(first: readonly Part[]): Channel {
    this.real.startIfNeeded();
    const channel = this.attach();
    void channel.write(first);
    return channel;
  }

  /** The real process's end of the command's call. In a fork, that process may never be needed. */
  attach(): Channel {
    this.#isAttached = true;
    return { read: () => this.real.output.read(), write: (parts) => this.#writeReal(this.#withoutMark(parts)) };
  }

  async #writeReal(parts: readonly Part[]): Promise<void> {
    const frames = parts.flatMap(framesIn);
    if (frames.some(({ kind }) => kind === "stdin")) this.real.startIfNeeded();
    if (this.real.isRunning) return parts.length > 0 ? this.real.write(parts) : undefined;
    const signal = frames.find(({ kind }) => kind === "signal");
    if (parts.some(({ kind }) => kind === "failure")) void this.real.output.end();
    else if (signal) void this.real.output.end(endingParts({ code: null, signal: decodeUtf8(signal.bytes) }));
    else if (parts.length > 0) void this.real.output.end(endingParts({ code: 0, signal: null }));
  }

  #withoutMark(parts: readonly Part[]): readonly Part[] {
    const [frame] = parts[0] ? framesIn(parts[0]) : [];
    if (!this.#isMarkPending || !frame || !equalBytes(frame.bytes.subarray(0, MARK.length), MARK)) return parts;
    this.#isMarkPending = false;
    return [...partsOf({ ...frame, bytes: frame.bytes.subarray(MARK.length) }), ...parts.slice(1)];
  }

  #beginClosing(): void {
    this.#isClosing = true;
    this.closing.resolve();
  }

  #takeFrame(frame: Frame, lines: JsonRpcLines): Promise<void> {
    if (frame.kind === "signal") this.#beginClosing();
    return frame.kind === "stdin" ? this.#takeInput(lines.push(frame.bytes)) : this.#pass(partsOf(frame));
  }

  async #takeInput(pieces: readonly Piece[]): Promise<void> {
    const plain: Uint8Array[] = [];
    const passPlain = (): Promise<void> => this.#pass(partsOf({ kind: "stdin", bytes: concatBytes(plain.splice(0)) }));
    for (const piece of pieces) {
      if (piece.messages && plain.length > 0) await passPlain();
      if (!piece.messages || this.#hasEnded || !this.#calls.take(piece)) plain.push(piece.bytes);
    }
    await passPlain();
    await this.real.room();
  }

  /** The real process must get its input in order, but a replay may not look at this until much later. */
  async #pass(parts: readonly Part[]): Promise<void> {
    const dealtWith = this.input.put(parts);
    if (this.#isAttached) await dealtWith;
  }
}
