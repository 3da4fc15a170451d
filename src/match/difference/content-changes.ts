import { commonPrefixLength, equalBytes } from "../../model/bytes.ts";
import type { Change } from "../../model/change.ts";
import type { Content, Field, FormPart } from "../../model/request-view.ts";
import { counted, shortened } from "../../model/wording.ts";
import { jsonChanges, stringChanges } from "./json-changes.ts";
import { spellJson } from "./spelling.ts";
import { oneSided, type Place, replacement, textChange } from "./text-change.ts";

const SHOWN_BYTES = 12;

export function* contentChanges(before: Content, after: Content): Generator<Change> {
  if (before.kind === "json" && after.kind === "json") {
    yield* jsonChanges({ path: "", rule: "" }, before.value, after.value);
  } else if (before.kind === "form" && after.kind === "form") {
    yield* fieldChanges(before.fields, after.fields, (name) => ({ path: `field ${name}`, rule: `form:${name}` }));
  } else if (before.kind === "multipart" && after.kind === "multipart") {
    yield* partChanges(before.parts, after.parts);
  } else if (before.kind === "text" && after.kind === "text") {
    if (before.text === after.text) return;
    yield textChange({ path: `line ${firstChangedLine(before.text, after.text)}` }, before.text, after.text);
  } else if (before.kind === "binary" && after.kind === "binary") {
    if (!equalBytes(before.bytes, after.bytes)) yield byteChange(before.bytes, after.bytes);
  } else if (summaryOf(before) !== summaryOf(after) || before.kind !== after.kind) {
    yield replacement({ path: "body" }, summaryOf(before), summaryOf(after));
  }
}

export function* fieldChanges(
  before: readonly Field[],
  after: readonly Field[],
  placeOf: (name: string) => Place,
): Generator<Change> {
  for (const [name, one, other] of byName(before, after, ([name]) => name)) {
    const place = placeOf(shortened(name, 80));
    if (one && other) yield* stringChanges(place, one[1], other[1]);
    else yield oneSided(one ? "removed" : "added", place.path, [(one ?? other)?.[1] ?? ""]);
  }
}

function* partChanges(before: readonly FormPart[], after: readonly FormPart[]): Generator<Change> {
  for (const [name, one, other] of byName(before, after, (part) => part.name)) {
    const path = `part ${shortened(name, 80)}`;
    const only = one ?? other;
    if (one && other) {
      yield* stringChanges({ path: `${path} → filename` }, one.filename ?? "", other.filename ?? "");
      yield* stringChanges({ path: `${path} → content type` }, one.contentType ?? "", other.contentType ?? "");
      for (const change of contentChanges(one.content, other.content)) yield within(path, change);
    } else if (only) yield oneSided(one ? "removed" : "added", path, [summaryOf(only.content)]);
  }
}

export function within(path: string, change: Change): Change {
  return { ...change, path: `${path} → ${change.path}` };
}

/** Pairs the nth item of each name with the other side's. */
function* byName<Item>(
  before: readonly Item[],
  after: readonly Item[],
  nameOf: (item: Item) => string,
): Generator<[string, Item | undefined, Item | undefined]> {
  const groups = new Map<string, [Item[], Item[]]>();
  for (const [side, items] of [before, after].entries()) {
    for (const item of items) {
      const group = groups.get(nameOf(item)) ?? [[], []];
      groups.set(nameOf(item), group);
      group[side]?.push(item);
    }
  }
  for (const [name, [ones, others]] of groups) {
    for (let at = 0; at < Math.max(ones.length, others.length); at++) yield [name, ones[at], others[at]];
  }
}

function firstChangedLine(before: string, after: string): number {
  let line = 1;
  for (let at = 0; at < before.length && before[at] === after[at]; at++) if (before[at] === "\n") line++;
  return line;
}

function byteChange(before: Uint8Array, after: Uint8Array): Change {
  const at = commonPrefixLength(before, after);
  const shown = (bytes: Uint8Array): string => {
    const hex = Array.from(bytes.subarray(at, at + SHOWN_BYTES), (byte) => byte.toString(16).padStart(2, "0"));
    return [
      ...hex,
      ...(bytes.length > at + SHOWN_BYTES ? ["…"] : []),
      `(${counted(bytes.length, "byte")} in all)`,
    ].join(" ");
  };
  return replacement({ path: `byte ${at}` }, shown(before), shown(after));
}

export function summaryOf(content: Content): string {
  if (content.kind === "binary") return `(${counted(content.bytes.length, "byte")})`;
  if (content.kind === "multipart") return `(${counted(content.parts.length, "part")})`;
  if (content.kind === "digest") return `(too large to compare, sha256:${content.sha256})`;
  if (content.kind === "form") return content.fields.map((field) => field.join("=")).join("&");
  return content.kind === "json" ? spellJson(content.value) : content.text || "(empty)";
}
