import { expect, test } from "bun:test";
import fc from "fast-check";
import { endOfJsonString } from "../../src/wire/json-string.ts";

const tricky = fc.string({ unit: fc.constantFrom('"', "\\", "a", "\n", "é") });

test("finds the end of any string, whatever stands around it", () => {
  const property = fc.property(tricky, tricky, tricky, (before, content, after) => {
    const literal = JSON.stringify(content);
    expect(endOfJsonString(before + literal + after, before.length)).toBe(before.length + literal.length);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each(['"', '"open', '"escaped\\"', '"cut\\'])("%s runs to the end of the text", (text) => {
  expect(endOfJsonString(`[${text}`, 1)).toBe(text.length + 1);
});
