import { concatBytes } from "../../../model/bytes.ts";
import { CommandReader } from "../../../wire/redis/commands.ts";
import { RespError } from "../../../wire/redis/scanner.ts";

/** A longer command is passed on as it comes. */
const MOST_HELD_BYTES = 1024 * 1024;

export type Piece =
  /** A command, or the start of one that is too large to hold, of which `words` are only the first. */
  | {
      readonly kind: "command";
      readonly bytes: Uint8Array;
      readonly words: string[];
      readonly isCut: boolean;
      readonly isLast: boolean;
    }
  | { readonly kind: "more"; readonly bytes: Uint8Array; readonly isLast: boolean }
  /** No command can be read from here on. */
  | { readonly kind: "unreadable"; readonly bytes: Uint8Array };

/** Cuts what a program sends into commands. */
export class CommandSplitter {
  #reader = new CommandReader(MOST_HELD_BYTES);
  #held: Uint8Array[] = [];
  #hasBegun = false;
  #isUnreadable = false;

  /** Whether a command that is too large to hold has begun, and not ended. */
  get isInCommand(): boolean {
    return this.#hasBegun && !this.#isUnreadable;
  }

  /** `text` is the bytes as byte text. */
  *take(bytes: Uint8Array, text: string): Generator<Piece> {
    for (let at = 0; at < bytes.length; ) {
      const end = this.#scan(text, at);
      const isLast = end !== undefined;
      const { commands, isCut } = this.#reader;
      this.#held.push(bytes.subarray(at, end));
      at = end ?? bytes.length;
      if (!isLast && !isCut && !this.#isUnreadable) return;
      const piece = concatBytes(this.#held.splice(0));
      const hadBegun = this.#hasBegun;
      this.#hasBegun = !isLast;
      if (isLast) this.#reader = new CommandReader(MOST_HELD_BYTES);
      if (this.#isUnreadable) yield { kind: "unreadable", bytes: piece };
      else if (hadBegun) yield { kind: "more", bytes: piece, isLast };
      else yield { kind: "command", bytes: piece, words: commands[0] ?? [], isCut, isLast };
    }
  }

  #scan(text: string, at: number): number | undefined {
    try {
      return this.#isUnreadable ? undefined : this.#reader.scan(text, at);
    } catch (error) {
      if (!(error instanceof RespError)) throw error;
      this.#isUnreadable = true;
      return undefined;
    }
  }
}
