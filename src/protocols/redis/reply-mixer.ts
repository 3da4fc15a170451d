import { type AnswerMixer, jsonAnswerFields, LONGEST_VALUE } from "../../match/mix/answer-fields.ts";
import { mixJson, writeJson } from "../../match/mix/json-fields.ts";
import { decodeLatin1, encodeLatin1, encodeUtf8 } from "../../model/bytes.ts";
import type { Json } from "../../model/request-view.ts";
import type { ByteCall } from "../../model/run.ts";
import type { AnswerField } from "../../model/shrink-result.ts";
import { shortened } from "../../model/wording.ts";
import { parseJson } from "../../wire/json.ts";
import { encodeValue, parseValues, type Value } from "../../wire/redis/values.ts";
import { givesPairs } from "./command-table.ts";
import { factsOf } from "./head.ts";
import { MOST_COMPARED_BYTES } from "./question.ts";
import { ifReadable, isLongerThan, startOf } from "./recorded.ts";
import { readable, spellValue } from "./spelling.ts";

type Chooser = (field: AnswerField) => boolean;

/** Mixes two replies by their items, by a hash's fields, and by the fields of the JSON that a string holds. */
export function replyMixer(good: ByteCall, bad: ByteCall): AnswerMixer | undefined {
  const [one, other] = [good, bad].map(wholeReply);
  if (!one || !other) return undefined;
  const hasPairs = givesPairs(factsOf(bad.request).command);
  const fields: AnswerField[] = [];
  // A walk that takes nothing from the bad reply lists the fields that differ.
  mixed("reply", one, other, hasPairs, (field) => {
    fields.push(field);
    return false;
  });
  return {
    fields,
    async mix(taken) {
      const paths = new Set(taken.map(({ path }) => path));
      const bytes = encodeLatin1(encodeValue(mixed("reply", one, other, hasPairs, ({ path }) => paths.has(path))));
      const at = { call: bad.seq, time: bad.request.time, side: "response" } as const;
      return [
        { ...at, kind: "data", bytes: { size: bytes.length, read: () => bytes } },
        { ...at, kind: "end" },
      ];
    },
  };
}

/** Undefined for a call that failed, and for a subscription with its messages. */
function wholeReply(call: ByteCall): Value | undefined {
  if (call.failure || !call.finished || isLongerThan(call, "response", MOST_COMPARED_BYTES)) return undefined;
  const values = ifReadable(() => parseValues(startOf(call, "response", MOST_COMPARED_BYTES)));
  return values?.length === 1 && !/SUBSCRIBE$/.test(factsOf(call.request).command) ? values[0] : undefined;
}

/** The good value, with the bad one's parts wherever `takesBad` says so. */
function mixed(path: string, good: Value, bad: Value, hasPairs: boolean, takesBad: Chooser): Value {
  if (encodeValue(good) === encodeValue(bad)) return good;
  const [ones, others] = [good.items, bad.items];
  if (ones && others && good.type === bad.type) {
    const [goodFields, badFields] = [good, bad].map((value) => fieldsOf(value, hasPairs));
    if (goodFields && badFields) return { ...good, items: mixedFields(path, goodFields, badFields, takesBad) };
    if (ones.length === others.length)
      return {
        ...good,
        items: ones.map((item, at) => mixed(`${path}[${at}]`, item, others[at] ?? item, hasPairs, takesBad)),
      };
  }
  const [one, other] = [good, bad].map(jsonIn);
  const inside = one !== undefined && other !== undefined ? jsonAnswerFields(one, other) : [];
  if (inside.length === 0) return takesBad(fieldAt(path, good, bad)) ? bad : good;
  const taken = new Set(
    inside.filter((field) => takesBad({ ...field, path: `${path} → ${field.path}` })).map((field) => field.path),
  );
  if (taken.size === 0 || taken.size === inside.length) return taken.size === 0 ? good : bad;
  const json = mixJson(one ?? null, other ?? null, (field) => taken.has(field.path || "$"));
  return { type: "$", text: decodeLatin1(encodeUtf8(writeJson(json))) };
}

function mixedFields(
  path: string,
  good: ReadonlyMap<string, Value>,
  bad: ReadonlyMap<string, Value>,
  takesBad: Chooser,
): Value[] {
  return [...new Set([...good.keys(), ...bad.keys()])].flatMap((name) => {
    const [one, other, place] = [good.get(name), bad.get(name), `${path}.${readable(name) ?? name}`];
    const value =
      one && other ? mixed(place, one, other, false, takesBad) : takesBad(fieldAt(place, one, other)) ? other : one;
    return value ? [{ type: "$", text: name }, value] : [];
  });
}

/** A map's members. In RESP2 a hash comes as a list of strings. */
function fieldsOf({ type, items = [] }: Value, hasPairs: boolean): Map<string, Value> | undefined {
  const isNamed = (item: Value, at: number): boolean => item.type === "$" || (type === "%" && at % 2 === 1);
  if (!(type === "%" || hasPairs) || !items.every(isNamed)) return undefined;
  const fields = new Map(
    items.flatMap((value, at) => (at % 2 === 1 ? [[items[at - 1]?.text ?? "", value] as const] : [])),
  );
  return 2 * fields.size === items.length ? fields : undefined;
}

function jsonIn({ type, text }: Value): Json | undefined {
  return type === "$" && /^\s*[[{]/.test(text) ? parseJson(readable(text) ?? "") : undefined;
}

function fieldAt(path: string, good: Value | undefined, bad: Value | undefined): AnswerField {
  const shown = (value: Value | undefined): string | null =>
    value ? shortened(spellValue(value).replace(/\n\s*/g, " "), LONGEST_VALUE) : null;
  return { kind: "json", path, good: shown(good), bad: shown(bad) };
}
