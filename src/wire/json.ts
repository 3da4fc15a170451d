import { type Json, JsonNumber } from "../model/request-view.ts";
import { jsonObjectTexts, MAX_CONTAINERS, MAX_DEPTH } from "./json-sequence.ts";
import { JsonTokens } from "./json-tokens.ts";

/** Undefined for text that isn't JSON, is past a limit, or repeats a key, which servers read differently. */
export function parseJson(source: string): Json | undefined {
  const text = source.replace(/^\uFEFF/, "");
  try {
    // Throws past the limits, before the runtime builds anything. Shorter text can't hold too much.
    if (text.length > 2 * MAX_CONTAINERS) jsonObjectTexts(text);
    // The runtime checks the syntax and decodes strings. It would round numbers and hide repeated keys.
    JSON.parse(text);
    return new ValidJsonReader(text).value(0);
  } catch {
    return undefined;
  }
}

class ValidJsonReader {
  readonly #tokens: JsonTokens;

  constructor(text: string) {
    this.#tokens = new JsonTokens(text);
  }

  value(depth: number, token = this.#tokens.next()): Json {
    if (token === '"') return this.#tokens.string();
    if (token !== "[" && token !== "{") return /^[tfn]/.test(token) ? JSON.parse(token) : new JsonNumber(token);
    if (depth === MAX_DEPTH) throw new RangeError("nested too deeply");
    return token === "[" ? this.#array(depth + 1) : this.#object(depth + 1);
  }

  #array(depth: number): Json {
    const items: Json[] = [];
    for (let token = this.#tokens.next(); token !== "]"; token = this.#tokens.next())
      items.push(this.value(depth, token));
    return items;
  }

  #object(depth: number): Json {
    const members = new Map<string, Json>();
    while (this.#tokens.next() !== "}") {
      const key = this.#tokens.string();
      if (members.has(key)) throw new SyntaxError("a key is repeated");
      members.set(key, this.value(depth));
    }
    return members;
  }
}
