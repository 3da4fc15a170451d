import type { Sanitizer } from "../../../model/sanitizer.ts";
import { commandName, isNamedValue } from "../command-table.ts";
import { redactField } from "./fields.ts";

/** The settings of a server or a sentinel that hold a password. */
export const SECRET_SETTING =
  /^(?:requirepass|(?:master|primary)auth|(?:tls-(?:client-)?key-file|auth|sentinel)-pass)$/i;

/** In `ACL SETUSER`, these add or remove a password, or a password's hash. */
const PASSWORD_RULE = /^[><#!]/;
const LONGEST_NAME = 256;

/** Takes the passwords out of one command, word by word, since the command may be too large to hold. */
export class CommandSecrets {
  /** Those that were found, which an error may repeat. */
  readonly passwords: string[] = [];
  name = "";
  readonly #sanitizer: Sanitizer;
  readonly #count: number;
  #index = 0;
  /** The two latest words, latest first. A long one is empty here. */
  #before: string[] = [];

  /** `count` is how many words the command has. */
  constructor(sanitizer: Sanitizer, count: number) {
    this.#sanitizer = sanitizer;
    this.#count = count;
  }

  /** What stands for the next word, as far as its place tells. Words are byte text. */
  next(word: string): string {
    const [previous = "", earlier] = this.#before;
    const short = word.length > LONGEST_NAME ? "" : word;
    if (this.#index < 2) this.name = commandName(this.#index === 0 ? [short] : [previous, short]);
    const start = this.#passwordStart(word);
    const isExpiring = this.#index === 3 && /^P?SETEX$/.test(this.name);
    const isNamed = isNamedValue(this.name, this.#index, this.#count);
    const field = isExpiring ? earlier : isNamed ? previous : undefined;
    this.#index++;
    this.#before = [short, previous];
    if (start === undefined) return field ? redactField(field, word, (json) => this.#sanitizer.body(json, [])) : word;
    const password = word.slice(start);
    if (password === "") return word;
    const placeholder = this.#sanitizer.credential(password);
    if (placeholder !== password) this.passwords.push(password);
    return word.slice(0, start) + placeholder;
  }

  /** Where in the word a password begins, if it holds one. */
  #passwordStart(word: string): number | undefined {
    const [index, isLast] = [this.#index, this.#index === this.#count - 1];
    const follows = (pattern: RegExp, back = 0): boolean => pattern.test(this.#before[back] ?? "");
    const from = (start: number, isPassword: boolean): number | undefined => (isPassword ? start : undefined);
    switch (this.name) {
      case "AUTH":
        return from(0, index > 1 || (index === 1 && isLast));
      case "HELLO":
        return from(0, follows(/^AUTH$/i, 1) || (isLast && follows(/^AUTH$/i)));
      case "MIGRATE":
        return from(0, index > 6 && (follows(/^AUTH$/i) || follows(/^AUTH2$/i, 1)));
      case "CONFIG SET":
      case "SENTINEL SET":
      case "SENTINEL CONFIG":
        return from(0, follows(SECRET_SETTING));
      case "ACL SETUSER":
        return from(1, index > 2 && PASSWORD_RULE.test(word));
      default:
        return undefined;
    }
  }
}
