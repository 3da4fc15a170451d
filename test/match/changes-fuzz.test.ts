import { expect, test } from "bun:test";
import fc from "fast-check";
import { requestChanges } from "../../src/match/difference/request-changes.ts";
import { spellRequest } from "../../src/match/difference/spelling.ts";
import { wordEdits } from "../../src/match/difference/word-edits.ts";
import { fuzzSettings } from "../support/fuzz.ts";
import { madeCall, reader } from "../support/views.ts";

const changes = (before, after) => requestChanges(reader.call(madeCall(1, before)), reader.call(madeCall(1, after)));

test("edits turn one text into the other, and requests have changes exactly when they differ", () => {
  const text = fc
    .array(fc.constantFrom("a", "b", " ", ",", "\n", "-", "😀", "😁", "中"))
    .map((parts) => parts.join(""));
  const editsApply = fc.property(text, text, (before, after) => {
    const apply = (result, { at, removed, added }) => result.slice(0, at) + added + result.slice(at + removed.length);
    expect(wordEdits(before, after).reduceRight(apply, before)).toBe(after);
  });
  fc.assert(editsApply, fuzzSettings(1, 500));
  const body = fc.array(fc.oneof(fc.constantFrom(1, "1", null, [], {}), fc.jsonValue({ maxDepth: 2 })), {
    maxLength: 3,
  });
  const differExactly = fc.property(body, body, (before, after) => {
    const [one, other] = [before, after].map((value) => spellRequest(reader.call(madeCall(1, value))));
    expect(changes(before, after).length === 0).toBe(one === other);
  });
  fc.assert(differExactly, fuzzSettings(1, 300));
});
