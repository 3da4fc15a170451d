import { expect, test } from "bun:test";
import { readAnswer } from "../../src/run/answer-file.ts";

const read = (content) => readAnswer({ read: () => Buffer.from(content) }, "a.json");

test("a body that isn't text is sent as JSON, with its numbers as written", () => {
  const { status, headers, body } = read(
    '{"body": {"id": 9007199254740993, "a b": "c d"}, "headers": {"Retry-After": 1}}',
  );
  expect([status, headers]).toEqual([
    200,
    [
      ["Retry-After", "1"],
      ["content-type", "application/json"],
    ],
  ]);
  expect(Buffer.from(body).toString()).toBe('{"id":9007199254740993,"a b":"c d"}');
});

test("UTF-16 and a quoted status read like the clean file", () => {
  expect(read(Buffer.from('\ufeff{"STATUS": "503", "body": "é"}', "utf16le"))).toEqual(
    read('{"status": 503, "body": "é"}'),
  );
});

test.each([
  ['{"staus": 503}', 'unknown key "staus"'],
  ['{"status": 99}', '"status" must be from 200 to 599, not 99'],
  ['{"status": 500, "Status": 501}', '"Status" is given twice'],
  ['{"status": 500, "error": "x"}', "stands alone"],
  ['{"status": 500, "headers": {"a b": "c"}}', '"headers" must be'],
  ['{\n"status": 500\n"body": ""}', "comma expected on line 3"],
  ["[]", "must hold a JSON object"],
  ["", 'needs "status", "body" or "error"'],
])("%j is refused", (content, cause) => {
  expect(() => read(content)).toThrow(cause);
});
