import { expect, test } from "bun:test";
import fc from "fast-check";
import { fuzzSettings } from "../support/fuzz.ts";
import { meaning } from "./meaning.ts";

test("JSON means the same exactly when its values are equal", () => {
  const property = fc.property(fc.jsonValue(), fc.string(), fc.string(), (value, a, b) => {
    const compact = meaning(JSON.stringify({ value, prompt: a }));
    expect(meaning(JSON.stringify({ prompt: a, value }, null, 2))).toBe(compact);
    expect(meaning(JSON.stringify({ value, prompt: b })) === compact).toBe(a === b);
  });
  fc.assert(property, fuzzSettings(5, 100));
});
