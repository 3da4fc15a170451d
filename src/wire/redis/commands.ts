import { RespError, RespScanner, type RespVisitor } from "./scanner.ts";

/** What holding a word costs beyond its bytes, so that a budget also bounds a command of many empty words. */
const WORD_COST = 16;
const OPENING = /^\*[1-9]\d{0,9}\r\n\$([1-9]\d?)\r\n([A-Za-z_][\w.|:-]*)\r\n/;
const START_OF_OPENING = /^\*(?:[1-9]\d{0,9}(?:\r(?:\n(?:\$(?:[1-9]\d?(?:\r(?:\n[\w.|:-]{0,99}\r?)?)?)?)?)?)?)?$/;

/** More than the bytes that `opensWithCommand` looks at. */
export const OPENING_BYTES = 128;

/** Whether byte text begins with an array whose first string could be a command's name. Undefined if it is too short to tell. */
export function opensWithCommand(text: string): boolean | undefined {
  const [, size, name] = OPENING.exec(text) ?? [];
  if (name) return name.length === Number(size);
  return START_OF_OPENING.test(text) ? undefined : false;
}

/** Reads what a client sends: arrays of strings. It keeps their words until it has spent its budget of bytes. */
export class CommandReader implements RespVisitor {
  /** Byte text. The last command may still be unfinished. */
  readonly commands: string[][] = [];
  /** Set once something has been left out of `commands`. */
  isCut = false;
  readonly #scanner = new RespScanner();
  readonly #onRest: ((text: string) => void) | undefined;
  #budget: number;
  #words: string[] = [];
  #wordsLeft = 0;
  #wordSize = 0;

  /** `onRest` gets what is past the budget, spelled so that other commands give another text. */
  constructor(budget: number, onRest?: (text: string) => void) {
    this.#budget = budget;
    this.#onRest = onRest;
  }

  /** Returns where a command ends, or undefined if the text ends first. Throws a `RespError`. */
  scan(text: string, from: number): number | undefined {
    return this.#scanner.scan(text, from, this);
  }

  scanAll(text: string): void {
    this.#scanner.scanAll(text, this);
  }

  line(type: string, _: string, count: number | undefined): void {
    if (type !== "*" || !count || this.#wordsLeft > 0) throw new RespError("a command isn't an array of strings");
    this.#wordsLeft = count;
    this.#words = [];
    if (this.isCut) this.#onRest?.(`*${count}*`);
    else this.commands.push(this.#words);
  }

  open(type: string): void {
    if (type !== "$" || this.#wordsLeft-- === 0) throw new RespError("a command isn't an array of strings");
    this.#wordSize = 0;
    this.#budget -= WORD_COST;
    this.isCut ||= this.#budget < 0;
    if (!this.isCut) this.#words.push("");
  }

  content(text: string): void {
    const kept = this.isCut ? "" : text.slice(0, this.#budget);
    if (kept !== "") this.#words[this.#words.length - 1] += kept;
    this.#budget -= kept.length;
    this.#wordSize += text.length;
    if (kept.length === text.length) return;
    this.isCut = true;
    this.#onRest?.(text.slice(kept.length));
  }

  close(): void {
    if (this.isCut) this.#onRest?.(`$${this.#wordSize}$`);
  }
}
