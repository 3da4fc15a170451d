import { type Json, JsonNumber } from "../../model/request-view.ts";
import { canonicalJson } from "../canonical.ts";
import { isList, isObject } from "../difference/spelling.ts";
import { embeddedJson } from "../json-text.ts";

/** A place at which two values differ. A side is undefined where it has nothing there. */
export interface JsonField {
  /** Empty for the whole value. No two fields have the same. */
  readonly path: string;
  readonly good: Json | undefined;
  readonly bad: Json | undefined;
}

type Chooser = (field: JsonField) => boolean;

export function differingFields(good: Json, bad: Json): JsonField[] {
  const fields: JsonField[] = [];
  mixJson(good, bad, (field) => {
    fields.push(field);
    return false;
  });
  return fields;
}

/** The good value, with the bad one's fields wherever `takesBad` says so. */
export function mixJson(good: Json, bad: Json, takesBad: Chooser): Json {
  return mixed({ path: "", good, bad }, takesBad) ?? null;
}

/** Compact, with numbers as they were written. */
export function writeJson(value: Json): string {
  if (value instanceof JsonNumber) return value.text;
  if (isList(value)) return `[${value.map(writeJson).join()}]`;
  if (!isObject(value)) return JSON.stringify(value);
  return `{${Array.from(value, ([key, item]) => `${JSON.stringify(key)}:${writeJson(item)}`).join()}}`;
}

function mixed(field: JsonField, takesBad: Chooser): Json | undefined {
  const { path, good, bad } = field;
  if (good !== undefined && bad !== undefined) {
    if (isObject(good) && isObject(bad)) return mixedMembers(path, good, bad, takesBad);
    if (isList(good) && isList(bad)) return mixedItems(path, good, bad, takesBad);
    if (canonicalJson(good) === canonicalJson(bad)) return good;
    const [one, other] = [good, bad].map((value) => (typeof value === "string" ? embeddedJson(value) : undefined));
    if (one !== undefined && other !== undefined && canonicalJson(one) !== canonicalJson(other)) {
      const inner = mixJson(one, other, (inside) => takesBad({ ...inside, path: `${path} → ${inside.path}` }));
      const spelled = canonicalJson(inner);
      return spelled === canonicalJson(one) ? good : spelled === canonicalJson(other) ? bad : writeJson(inner);
    }
  }
  return takesBad(field) ? bad : good;
}

function mixedMembers(
  path: string,
  good: ReadonlyMap<string, Json>,
  bad: ReadonlyMap<string, Json>,
  takesBad: Chooser,
): Json {
  const members = new Map<string, Json>();
  for (const key of new Set([...good.keys(), ...bad.keys()])) {
    const step = /^[A-Za-z_][\w-]*$/.test(key) ? `${path && "."}${key}` : `[${JSON.stringify(key)}]`;
    const value = mixed({ path: path + step, good: good.get(key), bad: bad.get(key) }, takesBad);
    if (value !== undefined) members.set(key, value);
  }
  return members;
}

/** Items go by their place. Those that a shorter bad list lacks are one field, so that an empty list is one cause. */
function mixedItems(path: string, good: readonly Json[], bad: readonly Json[], takesBad: Chooser): Json {
  const items = bad
    .map((item, at) => mixed({ path: `${path}[${at}]`, good: good[at], bad: item }, takesBad))
    .filter((item) => item !== undefined);
  const rest = good.slice(bad.length);
  if (rest.length === 0) return items;
  const lack = bad.length === 0 ? { path, good, bad } : { path: `${path}[${bad.length}:]`, good: rest, bad: undefined };
  return takesBad(lack) ? items : [...items, ...rest];
}
