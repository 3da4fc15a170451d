import type { Change } from "../../model/change.ts";
import { type Json, JsonNumber } from "../../model/request-view.ts";
import { shortened } from "../../model/wording.ts";
import { parseJson } from "../../wire/json.ts";
import { canonicalJson } from "../canonical.ts";
import { align } from "./align.ts";
import { isList, isObject, spellJson } from "./spelling.ts";
import { narrowestFor, oneSided, type Place, replacement, textChange } from "./text-change.ts";
import { bagLikeness, type WordBag, wordBag } from "./word-bag.ts";

/** A body's root has an empty path and rule. */
export function* jsonChanges(place: Place, before: Json, after: Json): Generator<Change> {
  if (before === after) return;
  if (isObject(before) && isObject(after)) yield* memberChanges(place, before, after);
  else if (isList(before) && isList(after)) yield* itemChanges(place, before, after);
  else if (typeof before === "string" && typeof after === "string") yield* stringChanges(place, before, after);
  else if (canonicalJson(before) !== canonicalJson(after)) {
    const areNumbers = before instanceof JsonNumber && after instanceof JsonNumber;
    const change = replacement(named(place), spellJson(before), spellJson(after));
    yield areNumbers ? { ...change, ...narrowestFor(place.rule, before.text, after.text) } : change;
  }
}

/** A string may itself be JSON, as a tool's arguments are. */
export function* stringChanges(place: Place, before: string, after: string): Generator<Change> {
  if (before === after) return;
  const [one, other] = [before, after].map((text) => (/^\s*[[{]/.test(text) ? parseJson(text) : undefined));
  let found = false;
  if (one !== undefined && other !== undefined) {
    // A rule sees the string, and not the JSON in it.
    const rules = narrowestFor(place.rule, before, after);
    for (const { narrowest: _, ...change } of jsonChanges({ path: "" }, one, other)) {
      found = true;
      yield { ...change, ...rules, path: `${named(place).path} → ${change.path}` };
    }
  }
  if (!found) yield textChange(named(place), before, after);
}

function* memberChanges(
  place: Place,
  before: ReadonlyMap<string, Json>,
  after: ReadonlyMap<string, Json>,
): Generator<Change> {
  for (const key of new Set([...before.keys(), ...after.keys()])) {
    const [one, other] = [before.get(key), after.get(key)];
    if (one === other) continue;
    const member = inside(
      place,
      /^(?:[A-Za-z_]|\$\d)[\w-]{0,79}$/.test(key) ? `.${key}` : `[${JSON.stringify(shortened(key, 80))}]`,
    );
    if (one === undefined) yield oneSided("added", member.path, [spellJson(other ?? null)]);
    else if (other === undefined) yield oneSided("removed", member.path, [spellJson(one)]);
    else yield* jsonChanges(member, one, other);
  }
}

/** An item is numbered as in the earlier list, unless only the later one has it. */
function* itemChanges(place: Place, before: readonly Json[], after: readonly Json[]): Generator<Change> {
  const keys = (items: readonly Json[]): string[] => items.map(canonicalJson);
  const [keysBefore, keysAfter] = [keys(before), keys(after)];
  const bags = new Map<string, WordBag>();
  const bagOf = (key = ""): WordBag => bags.get(key) ?? (bags.set(key, wordBag(key)).get(key) as WordBag);
  const pairs = align(keysBefore, keysAfter, (one, other) =>
    bagLikeness(bagOf(keysBefore[one]), bagOf(keysAfter[other])),
  );
  for (let at = 0; at < pairs.length; ) {
    const [one, other] = pairs[at] ?? [];
    const item = inside(place, `[${one ?? other}]`);
    if (one !== undefined && other !== undefined) {
      if (keysBefore[one] !== keysAfter[other]) yield* jsonChanges(item, before[one] ?? null, after[other] ?? null);
      at++;
      continue;
    }
    const [side, items, kind] = one === undefined ? ([1, after, "added"] as const) : ([0, before, "removed"] as const);
    const values: string[] = [];
    for (; at < pairs.length && pairs[at]?.[1 - side] === undefined; at++) {
      values.push(spellJson(items[pairs[at]?.[side] ?? 0] ?? null));
    }
    yield oneSided(kind, item.path, values);
  }
}

function inside({ path, rule }: Place, step: string): Place {
  const joined = (start: string, end: string): string => (start === "" ? end.replace(/^\./, "") : start + end);
  // What varies in one item of a list will vary in the next.
  return {
    path: joined(path, step),
    rule: rule === undefined ? undefined : joined(rule, step.replace(/^\[\d+\]$/, "[*]")),
  };
}

function named(place: Place): Place {
  return place.path === "" ? { path: "body" } : place;
}
