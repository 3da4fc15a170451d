import { afterAll, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { addToProjectFile } from "../../src/run/add-to-project-file.ts";
import { runtime } from "../../src/runtime/runtime.ts";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";

afterAll(cleanUp);

function added(content, rules = ["a"], pace?) {
  const path = `${temporaryFolder()}/codeinstances.json`;
  if (content !== undefined) writeFileSync(path, content);
  addToProjectFile(runtime.files, path, rules, pace);
  return readFileSync(path, "utf8");
}

const FRESH = '{\n  "ignore": [\n    "a"\n  ]\n}\n';

test.each([
  [undefined, FRESH],
  ["", FRESH],
  ["// ours", `// ours\n${FRESH}`],
  ['{"ignore": "a"}', '{"ignore": ["a"]}'],
  ['{"Ignore": "b"}', '{"Ignore": ["b",\n  "a"\n]}'],
  ['{\n\t"ignore": [\n\t\t"b" // why, b\n\t]\n}', '{\n\t"ignore": [\n\t\t"b", // why, b\n\t\t"a"\n\t]\n}'],
  [
    '\uFEFF{\r\n  "strict": true, /* so */\r\n}\r\n',
    '\uFEFF{\r\n  "strict": true, /* so */\r\n  "ignore": [\r\n    "a"\r\n  ],\r\n}\r\n',
  ],
])("adds a rule to %j", (before, after) => {
  expect(added(before)).toBe(after);
});

test("a command's own setting is changed too, since it would hide the top level's", () => {
  const text = added('{"replay": {"ignore": ["b"], "pace": "instant"}, "test": {"jobs": 1}}', ['/\\d"/'], "recorded");
  expect(JSON.parse(text)).toEqual({
    replay: { ignore: ["b", '/\\d"/'], pace: "recorded" },
    test: { jobs: 1 },
    ignore: ['/\\d"/'],
    pace: "recorded",
  });
});

test("a file in UTF-16 keeps its text, and one that is wrong is refused", () => {
  expect(added(Buffer.from("\uFEFF// é\n{}\n", "utf16le"))).toBe(`\uFEFF// é\n${FRESH}`);
  expect(() => added("{")).toThrow("isn't valid JSON");
  expect(() => added('{"ignore": 1}')).toThrow('"ignore" takes text or a list of texts');
});
