import { endOfJsonString } from "./json-string.ts";

/** Of a string, only the opening quote. Commas and colons say nothing in text that is known to be valid. */
const TOKEN = /[\s,:]*([[\]{}"]|[^\s,\]}]+)/y;

/** Steps through JSON that the runtime has already accepted, with numbers as they are written. */
export class JsonTokens {
  readonly #text: string;
  #offset = 0;

  constructor(validText: string) {
    this.#text = validText;
  }

  /** The string whose opening quote was the last token. */
  string(): string {
    const start = this.#offset - 1;
    this.#offset = endOfJsonString(this.#text, start);
    return JSON.parse(this.#text.slice(start, this.#offset));
  }

  next(): string {
    TOKEN.lastIndex = this.#offset;
    const token = TOKEN.exec(this.#text)?.[1] ?? "";
    this.#offset = TOKEN.lastIndex;
    return token;
  }
}
