import { expect, test } from "bun:test";
import fc from "fast-check";
import { JsonNumber } from "../../src/model/request-view.ts";
import { parseJson } from "../../src/wire/json.ts";
import { jsonObjectTexts } from "../../src/wire/json-sequence.ts";
import { fuzzSettings, mangled } from "../support/fuzz.ts";

function plain(value) {
  if (value instanceof JsonNumber) return Number(value.text);
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, plain(item)]));
  return Array.isArray(value) ? value.map(plain) : value;
}

test("reads what the runtime reads", () => {
  const property = fc.property(fc.jsonValue(), fc.constantFrom("", "\t", " \r\n"), (value, indent) => {
    const text = JSON.stringify(value, null, indent);
    expect(plain(parseJson(text))).toEqual(JSON.parse(text));
  });
  fc.assert(property, fuzzSettings(5, 1000));
});

test("mangled text is read as the runtime reads it, or not at all", () => {
  const sample = Buffer.from(String.raw`{"a": [1.5e3, -0, true, null, {"b\\": "\"\u00e9"}, []], "long key": {}}`);
  const texts = mangled(fc.constant(sample), [...'"\\,:[]{} \n-e0', "\xc2\xa0", "\xef\xbb\xbf"]).map(String);
  const outcomes = new Set();
  const property = fc.property(texts, (text) => {
    const value = parseJson(text);
    outcomes.add(value === undefined);
    if (value !== undefined) expect(plain(value)).toEqual(JSON.parse(text.replace(/^\uFEFF/, "")));
    for (const object of jsonObjectTexts(text)) expect(text).toContain(object);
  });
  fc.assert(property, fuzzSettings(6, 3000));
  expect(outcomes.size).toBe(2);
});

test("a sequence of objects is told apart, whatever their strings hold", () => {
  const objects = fc.array(fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.stringify({ value })));
  const property = fc.property(objects, (texts) => {
    expect([jsonObjectTexts(texts.join("\n")), jsonObjectTexts(`[${texts}`)]).toEqual([texts, texts]);
  });
  fc.assert(property, fuzzSettings(7, 200));
});
