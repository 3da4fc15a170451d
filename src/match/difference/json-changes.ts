import { type Change, firstChanges } from "../../model/change.ts";
import { remembered } from "../../model/remembered.ts";
import { type Json, JsonNumber, ResentObject } from "../../model/request-view.ts";
import { shortened } from "../../model/wording.ts";
import { canonicalJson } from "../canonical.ts";
import { embeddedJson } from "../json-text.ts";
import { align } from "./align.ts";
import { isList, isObject, spellJson } from "./spelling.ts";
import { narrowestFor, oneSided, type Place, replacement, textChange } from "./text-change.ts";
import { bagLikeness, type WordBag, wordBag } from "./word-bag.ts";

/** A body's root has an empty path and rule. */
export function* jsonChanges(place: Place, before: Json, after: Json): Generator<Change> {
  if (before === after) return;
  if (before instanceof ResentObject && after instanceof ResentObject) yield* resentChanges(place, before, after);
  else if (isObject(before) && isObject(after)) yield* memberChanges(place, before, after);
  else if (isList(before) && isList(after)) yield* itemChanges(place, before, after);
  else if (typeof before === "string" && typeof after === "string") yield* stringChanges(place, before, after);
  else if (canonicalJson(before) !== canonicalJson(after)) {
    const areNumbers = before instanceof JsonNumber && after instanceof JsonNumber;
    const change = replacement(named(place), spellJson(before), spellJson(after));
    yield areNumbers ? { ...change, ...narrowestFor(place.rule, before.text, after.text) } : change;
  }
}

/** The changes found so far between two resent objects, by their place. */
const knownChanges = remembered((_: ResentObject) => remembered((_: ResentObject) => new Map<string, Change[]>()));

/** Two conversations that differ in a message differ there on every later turn. */
function resentChanges(place: Place, before: ResentObject, after: ResentObject): Change[] {
  const [byPlace, key] = [knownChanges(before)(after), `${place.path} ${place.rule}`];
  const changes = byPlace.get(key) ?? firstChanges(memberChanges(place, before, after));
  byPlace.set(key, changes);
  return changes;
}

/** A string may itself be JSON, as a tool's arguments are. */
export function* stringChanges(place: Place, before: string, after: string): Generator<Change> {
  if (before === after) return;
  const [one, other] = [before, after].map(embeddedJson);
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

const resentBag = remembered((item: ResentObject) => wordBag(canonicalJson(item)));

/** An item is numbered as in the earlier list, unless only the later one has it. */
function* itemChanges(place: Place, before: readonly Json[], after: readonly Json[]): Generator<Change> {
  const keys = (items: readonly Json[]): string[] => items.map(canonicalJson);
  const [keysBefore, keysAfter] = [keys(before), keys(after)];
  const bags = new Map<Json, WordBag>();
  function bagOf(item: Json = null): WordBag {
    const bag = bags.get(item) ?? (item instanceof ResentObject ? resentBag(item) : wordBag(canonicalJson(item)));
    bags.set(item, bag);
    return bag;
  }
  const pairs = align(keysBefore, keysAfter, (one, other) => bagLikeness(bagOf(before[one]), bagOf(after[other])));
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
