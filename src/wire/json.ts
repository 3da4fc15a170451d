import { type Json, JsonNumber } from "../model/request-view.ts";

/** Whatever walks a parsed value may recurse. */
export const MAX_DEPTH = 200;
/** Of a string, only the opening quote. Commas and colons say nothing in text that is known to be valid. */
const TOKEN = /[\s,:]*([[\]{}"]|[^\s,\]}]+)/y;

/** Undefined for text that isn't JSON, nests too deeply, or repeats a key, which servers read differently. */
export function parseJson(source: string): Json | undefined {
  const text = source.replace(/^\uFEFF/, "");
  try {
    // The runtime checks the syntax and decodes strings. It would round numbers and hide repeated keys.
    JSON.parse(text);
    return new ValidJsonReader(text).value(0);
  } catch {
    return undefined;
  }
}

class ValidJsonReader {
  readonly #text: string;
  #offset = 0;

  constructor(text: string) {
    this.#text = text;
  }

  value(depth: number, token = this.#token()): Json {
    if (token === '"') return this.#string();
    if (token !== "[" && token !== "{") return /^[tfn]/.test(token) ? JSON.parse(token) : new JsonNumber(token);
    if (depth === MAX_DEPTH) throw new RangeError("nested too deeply");
    return token === "[" ? this.#array(depth + 1) : this.#object(depth + 1);
  }

  #array(depth: number): Json {
    const items: Json[] = [];
    for (let token = this.#token(); token !== "]"; token = this.#token()) items.push(this.value(depth, token));
    return items;
  }

  #object(depth: number): Json {
    const members = new Map<string, Json>();
    while (this.#token() !== "}") {
      const key = this.#string();
      if (members.has(key)) throw new SyntaxError("a key is repeated");
      members.set(key, this.value(depth));
    }
    return members;
  }

  #string(): string {
    const start = this.#offset - 1;
    let end = this.#text.indexOf('"', this.#offset);
    while (this.#isEscaped(end)) end = this.#text.indexOf('"', end + 1);
    this.#offset = end + 1;
    return JSON.parse(this.#text.slice(start, this.#offset));
  }

  #isEscaped(position: number): boolean {
    let backslashes = 0;
    while (this.#text[position - backslashes - 1] === "\\") backslashes++;
    return backslashes % 2 === 1;
  }

  #token(): string {
    TOKEN.lastIndex = this.#offset;
    const token = TOKEN.exec(this.#text)?.[1] ?? "";
    this.#offset = TOKEN.lastIndex;
    return token;
  }
}
