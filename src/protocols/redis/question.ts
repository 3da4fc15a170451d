import type { IHasher } from "hash-wasm";
import { CommandReader } from "../../wire/redis/commands.ts";
import { ifReadable } from "./recorded.ts";

/** How much of a call is compared by what it means. The rest must be the same byte for byte. */
export const MOST_COMPARED_BYTES = 16 * 1024 * 1024;
const BLOCK = 256 * 1024;

/** What a call asks: its command, after those that its reply depends on. Words are byte text. */
export interface Question {
  readonly commands: readonly (readonly string[])[];
  /** A digest of all that is too large to hold, if anything is. */
  readonly rest?: string | undefined;
}

/** A digest that doesn't depend on how its text was cut up, and that can share its hasher with others under way. */
export class RunningDigest {
  readonly #hasher: IHasher;
  #digest = "";
  #text = "";

  constructor(hasher: IHasher) {
    this.#hasher = hasher;
  }

  readonly add = (text: string): void => {
    for (this.#text += text; this.#text.length >= BLOCK; this.#text = this.#text.slice(BLOCK))
      this.#fold(this.#text.slice(0, BLOCK));
  };

  finish(): string {
    this.#fold(this.#text);
    return this.#digest;
  }

  #fold(text: string): void {
    this.#digest = this.#hasher.init().update(this.#digest).update(text).digest();
  }
}

/** Reads a question piece by piece. */
export class QuestionReader {
  readonly #rest: RunningDigest;
  readonly #reader: CommandReader;
  #isUnreadable = false;

  constructor(hasher: IHasher) {
    this.#rest = new RunningDigest(hasher);
    this.#reader = new CommandReader(MOST_COMPARED_BYTES, this.#rest.add);
  }

  add(text: string): void {
    this.#isUnreadable ||= ifReadable(() => this.#reader.scanAll(text) ?? true) === undefined;
    if (this.#isUnreadable) this.#rest.add(text);
  }

  finish(): Question {
    const { commands, isCut } = this.#reader;
    return { commands, rest: isCut || this.#isUnreadable ? this.#rest.finish() : undefined };
  }
}
