import { expect, test } from "bun:test";
import fc from "fast-check";
import { codecs } from "../../src/runtime/codecs.ts";
import { ResentJson } from "../../src/wire/resent-json.ts";
import { fuzzSettings, mangled } from "../support/fuzz.ts";

const PADDING = Buffer.from(" ".repeat(20_000));

function parsed(bytes) {
  try {
    return JSON.parse(Buffer.from(bytes).toString());
  } catch {
    return undefined;
  }
}

/** Undefined where the reader leaves the body to be read whole. */
function rejoined(reader, bytes) {
  const split = reader.split(Buffer.concat([bytes, PADDING]));
  const whole = split && parsed(split.rest);
  for (const { path, items } of whole ? split.lists : [])
    path.slice(0, -1).reduce((inner, key) => inner[key], whole)[path.at(-1)] = items;
  return whole;
}

const key = fc.constantFrom("a", "messages", 'q"]', "é", "");
const item = fc.dictionary(key, fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 });
const member = fc.oneof(fc.array(item, { maxLength: 4 }), fc.jsonValue({ maxDepth: 2 }));
const body = fc.dictionary(key, fc.oneof(member, fc.dictionary(key, member, { maxKeys: 2 })), { maxKeys: 3 });
const spelled = fc
  .tuple(body, fc.constantFrom(0, 1))
  .map(([value, indent]) => Buffer.from(JSON.stringify(value, null, indent)));

test("a body that is split means what it does when it is parsed whole, however it is damaged", () => {
  // One reader for all, so that what it remembers of other bodies is tried too.
  const reader = new ResentJson(codecs, parsed);
  let splits = 0;
  const property = fc.property(mangled(spelled, ['"', "]", "}", ",", "\\", '"a":[{}],']), (bytes) => {
    const value = rejoined(reader, bytes);
    if (value === undefined) return;
    splits++;
    expect(value).toEqual(parsed(bytes));
  });
  fc.assert(property, fuzzSettings(1, 1500));
  expect(splits).toBeGreaterThan(50);
});

test("an item is read once, wherever it moves to", () => {
  const read = [];
  const reader = new ResentJson(codecs, (bytes) => read.push(parsed(bytes).n) && parsed(bytes));
  const [first, second] = [
    [1, 2, 3],
    [2, 9, 3, 1],
  ].map((numbers) =>
    rejoined(reader, Buffer.from(JSON.stringify({ request: { contents: numbers.map((n) => ({ n })) } }))),
  );
  expect(read).toEqual([1, 2, 3, 9]);
  expect(second.request.contents[3]).toBe(first.request.contents[0]);
});
