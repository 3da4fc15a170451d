import type { Channel, Exchange, Part } from "../model/exchange.ts";
import type { Message } from "../model/websocket.ts";

/** What the program sends in a call, part by part. It can be waited for with a timeout and lose nothing. */
export class ProgramInput {
  /** The program has left, or the call is over. Parts from before may still be unread. */
  gone = false;
  /** WebSocket pings so far. They are answered here, since their timing and content differ on every run. */
  pings = 0;
  readonly #program: Channel;
  readonly #parts: Part[] = [];
  #reading: Promise<void> | undefined;

  constructor({ program, arrived }: Exchange) {
    this.#program = program;
    this.#keep(arrived);
  }

  get hasParts(): boolean {
    return this.#parts.length > 0;
  }

  /** Resolves when there is a part to take, or the program is gone. */
  async ready(): Promise<void> {
    while (!this.hasParts && !this.gone) await this.more();
  }

  /** Resolves when anything further has come, even a ping. */
  more(): Promise<void> {
    if (this.gone) return Promise.resolve();
    this.#reading ??= this.#program.read().then((parts) => {
      this.#reading = undefined;
      this.gone ||= parts.length === 0;
      this.#keep(parts);
    });
    return this.#reading;
  }

  /** Undefined once the program is gone. */
  async next(): Promise<Part | undefined> {
    if (!this.hasParts) await this.ready();
    return this.#parts.shift();
  }

  putBack(...parts: Part[]): void {
    this.#parts.unshift(...parts);
  }

  /** Resolves when the program is gone, discarding what it sends until then. */
  async drain(): Promise<void> {
    while (await this.next());
  }

  #keep(parts: readonly Part[]): void {
    for (const part of parts) {
      if (part.kind === "failure") this.gone = true;
      else if (part.kind !== "data" || !part.messages) this.#parts.push(part);
      else for (const message of part.messages) this.#keepMessage(message);
    }
  }

  #keepMessage({ type, bytes }: Message): void {
    if (type === "ping") {
      this.pings++;
      void this.#program.write([{ kind: "message", type: "pong", bytes }]);
    } else if (type !== "pong") this.#parts.push({ kind: "message", type, bytes });
  }
}
