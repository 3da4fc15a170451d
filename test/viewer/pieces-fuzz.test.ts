import { expect, test } from "bun:test";
import fc from "fast-check";
import { piecesOf } from "../../src/viewer/pieces-of.ts";
import { fuzzSettings } from "../support/fuzz.ts";

test("pieces spell the text, however the parts of its base are moved, repeated or changed", () => {
  const part = fc.string({ unit: fc.constantFrom("a", "b", "😀", "😁"), maxLength: 150, size: "max" });
  const property = fc.property(fc.array(part, { minLength: 1 }), fc.array(fc.oneof(fc.nat(), part)), (parts, picks) => {
    const base = parts.join("");
    const text = picks.map((pick) => (typeof pick === "string" ? pick : parts[pick % parts.length])).join("");
    const pieces = JSON.parse(JSON.stringify(piecesOf(text, base)));
    expect(pieces.map((piece) => (typeof piece === "string" ? piece : base.substr(...piece))).join("")).toBe(text);
  });
  fc.assert(property, fuzzSettings(6, 300));
});
