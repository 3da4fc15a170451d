import { expect, test } from "bun:test";
import { parseDocument } from "../../src/format/conversion/json-text.ts";

test("millions of tiny objects are refused before parsing, and as many real ones aren't", () => {
  const survey = (item) => parseDocument(`[${item.repeat(1_500_000)}`, "a.json");
  expect(() => survey("{},")).toThrow("a.json has too many JSON objects and arrays");
  expect(survey("[1767225600],")).toEqual({ problem: "its JSON is cut short" });
});
