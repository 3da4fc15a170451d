import type { Channel, Part } from "../model/exchange.ts";

/** What the program sends in a call, part by part. It can be waited for with a timeout and lose nothing. */
export class ProgramInput {
  /** The program has left, or the call is over. Parts from before may still be unread. */
  gone = false;
  readonly #program: Channel;
  readonly #parts: Part[] = [];
  #reading: Promise<void> | undefined;

  /** `arrived` is what came along with the call's head. */
  constructor(program: Channel, arrived: readonly Part[]) {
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

  /** Resolves when anything further has come, even if it gives no part. */
  more(): Promise<void> {
    if (this.gone) return Promise.resolve();
    this.#reading ??= this.#program.read().then((parts) => {
      this.#reading = undefined;
      this.gone ||= parts.length === 0;
      this.#keep(this.unpack(parts));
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

  /** Where a protocol deals with what isn't part of the call, such as a keep-alive. */
  protected unpack(parts: readonly Part[]): readonly Part[] {
    return parts;
  }

  #keep(parts: readonly Part[]): void {
    for (const part of parts) {
      if (part.kind === "failure") this.gone = true;
      else this.#parts.push(part);
    }
  }
}
