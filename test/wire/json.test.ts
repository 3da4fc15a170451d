import { expect, test } from "bun:test";
import { JsonNumber } from "../../src/model/request-view.ts";
import { parseJson } from "../../src/wire/json.ts";

test("keeps numbers as written, and any key", () => {
  expect(parseJson(String.raw`{"__proto__":[1.50,"\\","\\\""]}`)).toEqual(
    new Map([["__proto__", [new JsonNumber("1.50"), "\\", '\\"']]]),
  );
});

test.each(["", "[1,]", "[1 2]", '{"a":1', '{"a":1,"\\u0061":1}', "[".repeat(201) + "]".repeat(201)])(
  "gives nothing for case %#",
  (text) => expect(parseJson(text)).toBeUndefined(),
);

test("gives nothing for more than a million objects and arrays", () => {
  expect(parseJson(`[${"[],".repeat(999_999)}0]`)).toHaveLength(1_000_000);
  expect(parseJson(`[${"[],".repeat(1_000_000)}0]`)).toBeUndefined();
});
