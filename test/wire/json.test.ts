import { expect, test } from "bun:test";
import fc from "fast-check";
import { JsonNumber } from "../../src/model/request-view.ts";
import { parseJson } from "../../src/wire/json.ts";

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
  fc.assert(property, { seed: 5, numRuns: 1000 });
});

test("keeps numbers as written, and any key", () => {
  expect(parseJson(String.raw`{"__proto__":[1.50,"\\","\\\""]}`)).toEqual(
    new Map([["__proto__", [new JsonNumber("1.50"), "\\", '\\"']]]),
  );
});

test.each(["", "[1,]", "[1 2]", '{"a":1', '{"a":1,"\\u0061":1}', "[".repeat(201) + "]".repeat(201)])(
  "gives nothing for case %#",
  (text) => expect(parseJson(text)).toBeUndefined(),
);
