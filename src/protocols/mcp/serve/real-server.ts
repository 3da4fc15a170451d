import { concatBytes } from "../../../model/bytes.ts";
import { pendingChannel } from "../../../model/channels.ts";
import type { Channel, Part } from "../../../model/exchange.ts";
import { JsonRpcLines, type Piece, type RpcLine, readRpcLine } from "../../../wire/json-rpc-lines.ts";
import { framesIn, partsOf } from "../../command/steps.ts";
import { Mailbox } from "../../mailbox.ts";
import { type LiveProcess, operationOf } from "../mcp-call.ts";
import { CANCELLED, lineOf, methodOf } from "../messages.ts";
import { ServerSide } from "./server-side.ts";

/** The messages that set a session up and do nothing else, so that it is safe to send them again. */
const SETS_UP = /^(?:initialize|notifications\/initialized|logging\/setLevel|resources\/(?:un)?subscribe)$/;
const LAST_PING = readRpcLine(lineOf(new Map(Object.entries({ jsonrpc: "2.0", id: "codeinstances", method: "ping" }))));

/** The real process of a server. It starts when its command's call is sent on, or else when a fork first needs it. */
export class RealServer {
  readonly calls = new ServerSide();
  /** All that it gives and that is no part of an MCP call, for its command's call. */
  readonly output = new Mailbox();
  /** The set-up that was answered from a recording. */
  readonly #unsent = new Set<RpcLine>();
  #process: Channel | undefined;
  /** Set while the set-up is being repeated. */
  #settingUp: Promise<void> | undefined;
  #room: Promise<void> = Promise.resolve();
  readonly #start: () => Channel;
  readonly #questionsAnswered: LiveProcess["questionsAnswered"];

  constructor(start: () => Channel, questionsAnswered: LiveProcess["questionsAnswered"]) {
    this.#start = start;
    this.#questionsAnswered = questionsAnswered;
  }

  get isRunning(): boolean {
    return this.#process !== undefined;
  }

  /** Takes over a process that has been started. `unread` is a reading of it that is under way. */
  adopt(process: Channel, unread?: Promise<readonly Part[]>): void {
    this.#process = process;
    void this.#read(process, unread);
  }

  /** Tell it of each line of the program's, before that is sent or replayed. */
  remember(line: RpcLine): void {
    if (!this.isRunning && SETS_UP.test(operationOf(line))) this.#unsent.add(line);
  }

  /** The call for a line of the program's. */
  send(line: RpcLine): Channel {
    this.#unsent.delete(line);
    // A server that hasn't started has nothing to cancel.
    if (operationOf(line) !== CANCELLED) this.startIfNeeded();
    return this.#settingUp ? pendingChannel(this.#settingUp.then(() => this.#send(line))) : this.#send(line);
  }

  /** For a subscription that was replayed, and whose acknowledgement the program therefore has. */
  listenAgain(line: RpcLine, isAcknowledged: () => boolean): Channel {
    const channel = this.send(line);
    const isAcknowledgement = (part: Part): boolean =>
      part.kind === "data" &&
      (readRpcLine(part.bytes)?.messages.some((one) => methodOf(one).endsWith("/acknowledged")) ?? false);
    let isFirst = true;
    async function read(): Promise<readonly Part[]> {
      const parts = await channel.read();
      const isRepeat = isFirst && isAcknowledged() && parts.some(isAcknowledgement);
      isFirst = false;
      return isRepeat ? read() : parts;
    }
    return { read, write: (parts) => channel.write(parts) };
  }

  /** Its input, signals and end, in turn with the lines that are still to be sent. */
  async write(parts: readonly Part[]): Promise<void> {
    if (this.#settingUp) await this.#settingUp;
    await this.#process?.write(parts);
  }

  /** The program's answer to a request of the server's. It goes at once, since the set-up may be waiting for it. */
  answer({ bytes }: RpcLine): void {
    this.#writeLine(bytes);
  }

  /** Resolves when the server has taken enough of its input. */
  room(): Promise<void> {
    return this.#room;
  }

  startIfNeeded(): void {
    if (this.isRunning) return;
    this.adopt(this.#start());
    if (this.#unsent.size === 0) return;
    this.#settingUp = this.#repeatSetUp().then(() => {
      this.#settingUp = undefined;
    });
  }

  /** A server may ask for the roots as soon as it is initialized. The ping's answer shows that it has come that far. */
  async #repeatSetUp(): Promise<void> {
    const lines = [...this.#unsent];
    const isInitialized = lines.some((line) => operationOf(line) === "notifications/initialized");
    for (const line of isInitialized && LAST_PING ? [...lines, LAST_PING] : lines) {
      const call = this.#send(line, true);
      while ((await call.read()).length > 0);
    }
    await this.#questionsAnswered();
  }

  #send(line: RpcLine, isOurs = false): Channel {
    const call = this.calls.expect(line, isOurs);
    this.#writeLine(line.bytes);
    return call;
  }

  #writeLine(bytes: Uint8Array): void {
    this.#room = this.#process?.write(partsOf({ kind: "stdin", bytes })) ?? this.#room;
  }

  /** Each piece reaches the program before the next is looked at, which keeps their order across calls. */
  async #read(process: Channel, unread = process.read()): Promise<void> {
    const lines = new JsonRpcLines();
    for (let parts = await unread; parts.length > 0; parts = await process.read()) {
      const others: Part[] = [];
      for (const part of parts) {
        const frames = framesIn(part);
        if (frames.length === 0) others.push(part);
        for (const frame of frames) {
          const isLast = frame.kind === "exit" || frame.kind === "closed";
          await this.#route(frame.kind === "stdout" ? lines.push(frame.bytes) : isLast ? lines.flush() : []);
          if (frame.kind === "exit") await this.calls.end();
          if (frame.kind === "exit") others.push(...partsOf(frame));
          else if (frame.kind !== "stdout") await this.output.put(partsOf(frame));
        }
      }
      await this.output.put(others);
    }
    await this.calls.end();
    void this.output.end();
  }

  async #route(pieces: readonly Piece[]): Promise<void> {
    const plain: Uint8Array[] = [];
    const pass = (bytes: Uint8Array): Promise<void> => this.output.put(partsOf({ kind: "stdout", bytes }));
    for (const piece of pieces) {
      if (piece.messages) {
        if (plain.length > 0) await pass(concatBytes(plain.splice(0)));
        await this.calls.route(piece, () => pass(piece.bytes));
      } else {
        plain.push(piece.bytes);
        this.calls.noteUnreadable();
      }
    }
    if (plain.length > 0) await pass(concatBytes(plain));
  }
}
