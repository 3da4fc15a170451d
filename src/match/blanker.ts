import { type Json, JsonNumber, ResentObject } from "../model/request-view.ts";
import type { FieldPlace, IgnoreRule } from "./ignore-rule.ts";
import { selects } from "./json-path.ts";
import { unsignedUrl } from "./signed-url.ts";

export const IGNORED = "(ignored)";
/** A pattern such as `"id":\d+`, which spans a key and its value. */
const SPANS_KEY = /"(?:\\s[*+?]?| [*+?]?)?:/;

/** A rule's path, followed this many steps. */
type Position = readonly [rule: IgnoreRule, step: number];

/** Takes out the values that are known to vary. */
export class Blanker {
  /** The rules that haven't applied to anything yet. */
  readonly idle: Set<IgnoreRule>;
  readonly #rules: readonly IgnoreRule[];
  /** A rule may pick an item by its place in the list, so a result holds only for the positions that led to it. */
  readonly #blanked = new WeakMap<ResentObject, { readonly positions: readonly Position[]; readonly result: Json }>();

  constructor(rules: readonly IgnoreRule[]) {
    this.#rules = rules.filter(({ inOutput, inFiles }) => !inOutput && !inFiles);
    this.idle = new Set(this.#rules);
  }

  keeps(place: FieldPlace, name: string): boolean {
    const rules = this.#rules.filter(({ field }) => field?.name === name && field.places.includes(place));
    for (const rule of rules) this.idle.delete(rule);
    return rules.length === 0;
  }

  text(text: string): string {
    return this.#replace(unsignedUrl(text), this.#rules);
  }

  /** Whether `jsonSource` needs a body's whole text. */
  get readsSource(): boolean {
    return this.#rules.some(spansKey);
  }

  /** Applies the patterns that only make sense on JSON as it was written. */
  jsonSource(text: string): string {
    return this.#replace(text, this.#rules.filter(spansKey));
  }

  json(value: Json): Json {
    const isRpc = value instanceof Map && value.has("jsonrpc");
    return this.#walk(
      value,
      this.#rules.filter(({ path, isForRpc }) => path && (isRpc || !isForRpc)).map((rule) => [rule, 0]),
    );
  }

  #replace(text: string, rules: readonly IgnoreRule[], kind: "pattern" | "inValue" = "pattern"): string {
    let result = text;
    for (const rule of rules) {
      const pattern = rule[kind];
      if (!pattern) continue;
      result = result.replace(pattern, (match) => {
        if (match === "") return "";
        this.idle.delete(rule);
        return IGNORED;
      });
    }
    return result;
  }

  #walk(value: Json, positions: readonly Position[]): Json {
    if (typeof value === "string") return this.text(this.#inValue(value, positions));
    if (value instanceof JsonNumber) {
      const text = this.#replace(this.#inValue(value.text, positions), this.#rules);
      return text === value.text ? value : text;
    }
    if (Array.isArray(value)) {
      return value.map((item, index) => {
        const inside = this.#advance(positions, index, value.length);
        return inside ? this.#walk(item, inside) : IGNORED;
      });
    }
    if (!(value instanceof Map)) return value;
    if (!(value instanceof ResentObject)) return this.#members(value, positions, new Map());
    const known = this.#blanked.get(value);
    if (known && isSame(known.positions, positions)) return known.result;
    const result = this.#members(value, positions, new ResentObject());
    this.#blanked.set(value, { positions, result });
    return result;
  }

  #members(value: ReadonlyMap<string, Json>, positions: readonly Position[], kept: Map<string, Json>): Json {
    for (const [key, item] of value) {
      const inside = this.#advance(positions, key, 0);
      if (inside) kept.set(key, this.#walk(item, inside));
    }
    return kept;
  }

  #inValue(text: string, positions: readonly Position[]): string {
    if (positions.length === 0) return text;
    const arrived = positions.filter(([rule, step]) => step === rule.path?.length).map(([rule]) => rule);
    return this.#replace(text, arrived, "inValue");
  }

  /** The positions one level down, or undefined if all that is there is ignored. */
  #advance(positions: readonly Position[], place: string | number, length: number): readonly Position[] | undefined {
    if (positions.length === 0) return positions;
    const inside: Position[] = [];
    const add = (rule: IgnoreRule, index: number): void => {
      if (!inside.some((other) => other[0] === rule && other[1] === index)) inside.push([rule, index]);
    };
    let ends = false;
    for (const [rule, index] of positions) {
      const step = rule.path?.[index];
      if (step?.anyDepth) add(rule, index);
      if (!step || !selects(step, place, length)) continue;
      if (index + 1 === rule.path?.length && !rule.inValue) {
        ends = true;
        this.idle.delete(rule);
      } else add(rule, index + 1);
    }
    return ends ? undefined : inside;
  }
}

function isSame(these: readonly Position[], those: readonly Position[]): boolean {
  return (
    these.length === those.length && these.every(([rule, step], at) => those[at]?.[0] === rule && those[at][1] === step)
  );
}

function spansKey({ pattern }: IgnoreRule): boolean {
  return pattern !== undefined && SPANS_KEY.test(pattern.source);
}
