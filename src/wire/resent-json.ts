// An agent sends its whole conversation again on every turn. Reading all of it each time would take time by the square of
// the turns. So the lists of a body are cut into their items, and an item whose bytes were met before gets the very value
// that it got then. Later steps can remember their own results by that value's identity.
import { concatBytes, decodeUtf8 } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import {
  BACKSLASH,
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  endOfContainer,
  endOfString,
  OPEN_LIST,
  OPEN_OBJECT,
  pastSpace,
  QUOTE,
} from "./json-bytes.ts";
import { MAX_CONTAINERS } from "./json-sequence.ts";

/** A smaller body is quicker to read whole. */
const SMALLEST_BODY = 16 * 1024;
const MOST_KNOWN_BYTES = 16 * 1024 * 1024;
/** Gemini's Code Assist has its list in `request.contents`. */
const DEEPEST_LIST = 2;

type ByteTools = Pick<Codecs, "latin1" | "holdsAt">;

interface Item<Value> {
  readonly bytes: Uint8Array;
  readonly containers: number;
  readonly value: Value;
  /** What has followed it, latest first. One of these most likely does again. */
  next: readonly Item<Value>[];
}

interface List<Value> {
  readonly items: Value[];
  readonly containers: number;
  /** Where its closing bracket is. */
  readonly end: number;
}

export interface SplitJson<Value> {
  /** The body with those lists emptied. The whole is valid JSON if this is. */
  readonly rest: Uint8Array;
  /** Each list of objects, with the keys that lead to it. */
  readonly lists: readonly { readonly path: readonly string[]; readonly items: Value[] }[];
}

export class ResentJson<Value> {
  readonly #codecs: ByteTools;
  readonly #read: (item: Uint8Array) => Value | undefined;
  readonly #known = new Map<string, Item<Value>>();
  #knownBytes = 0;

  /** `read` gives undefined for bytes that aren't one JSON object. */
  constructor(codecs: ByteTools, read: (item: Uint8Array) => Value | undefined) {
    this.#codecs = codecs;
    this.#read = read;
  }

  forget(): void {
    this.#known.clear();
    this.#knownBytes = 0;
  }

  /** Undefined for a body that has to be read whole: a small one, one with no such list, and one that isn't plainly in order. */
  split(bytes: Uint8Array): SplitJson<Value> | undefined {
    if (bytes.length < SMALLEST_BODY) return undefined;
    if (this.#knownBytes > MOST_KNOWN_BYTES) this.forget();
    const rest: Uint8Array[] = [];
    const lists: { path: string[]; items: Value[] }[] = [];
    let [copied, containers] = [0, 0];
    const isInOrder = visitLists(bytes, (path, start) => {
      const list = this.#listAt(bytes, start);
      containers += list?.containers ?? 0;
      if (!list || containers > MAX_CONTAINERS) return undefined;
      rest.push(bytes.subarray(copied, start));
      lists.push({ path, items: list.items });
      copied = list.end;
      return list.end + 1;
    });
    return isInOrder && lists.length > 0 ? { rest: concatBytes([...rest, bytes.subarray(copied)]), lists } : undefined;
  }

  #listAt(bytes: Uint8Array, start: number): List<Value> | undefined {
    const items: Value[] = [];
    let previous: Item<Value> | undefined;
    for (let [at, containers] = [start, 0]; bytes[at] === OPEN_OBJECT && containers <= MAX_CONTAINERS; ) {
      let item = previous?.next.find((likely) => this.#codecs.holdsAt(bytes, at, likely.bytes));
      if (!item) {
        item = this.#itemAt(bytes, at);
        if (!item) return undefined;
        // Two, since `diff` reads two runs by turns.
        if (previous) previous.next = [item, ...previous.next.slice(0, 1)];
      }
      previous = item;
      items.push(item.value);
      containers += item.containers;
      at = pastSpace(bytes, at + item.bytes.length);
      if (bytes[at] === CLOSE_LIST) return { items, containers, end: at };
      if (bytes[at] !== COMMA) return undefined;
      at = pastSpace(bytes, at + 1);
    }
    return undefined;
  }

  #itemAt(body: Uint8Array, start: number): Item<Value> | undefined {
    const { end, containers } = endOfContainer(body, start);
    const text = this.#codecs.latin1(body.subarray(start, end));
    const known = this.#known.get(text);
    if (known) return known;
    // A copy, since a view would keep the whole body in memory.
    const bytes = new Uint8Array(body.subarray(start, end));
    const value = this.#read(bytes);
    if (value === undefined) return undefined;
    const item = { bytes, containers, value, next: [] };
    this.#known.set(text, item);
    this.#knownBytes += bytes.length;
    return item;
  }
}

/**
 * Calls `visit` at the first item of each list of objects near the top. It gives the place past that list, or undefined to give up.
 * False if it did, and for an object with a key that is escaped or repeated: what that means is for the parser to say.
 */
function visitLists(bytes: Uint8Array, visit: (path: string[], start: number) => number | undefined): boolean {
  const seen = new Set<string>();
  /** The keys that lead to the object in which `at` is. */
  const path: string[] = [];
  let at: number | undefined = pastSpace(bytes, 0);
  if (bytes[at++] !== OPEN_OBJECT) return false;
  while (at !== undefined && at < bytes.length) {
    const start: number = at;
    if (bytes[start] === CLOSE_OBJECT) path.pop();
    at = bytes[start] === QUOTE ? pastSpace(bytes, endOfString(bytes, start)) : start + 1;
    if (bytes[start] !== QUOTE || bytes[at] !== COLON) continue;
    const key = bytes.subarray(start + 1, endOfString(bytes, start) - 1);
    const keys = [...path, decodeUtf8(key)];
    if (key.includes(BACKSLASH) || seen.size === seen.add(keys.join('"')).size) return false;
    const value = pastSpace(bytes, at + 1);
    const inside = pastSpace(bytes, value + 1);
    if (bytes[value] === OPEN_LIST && bytes[inside] === OPEN_OBJECT) at = visit(keys, inside);
    else if (bytes[value] === OPEN_OBJECT && keys.length < DEEPEST_LIST) {
      path.splice(0, path.length, ...keys);
      at = inside;
    } else at = bytes[value] === OPEN_LIST || bytes[value] === OPEN_OBJECT ? endOfContainer(bytes, value).end : value;
  }
  return at !== undefined;
}
