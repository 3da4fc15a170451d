import { expect, test } from "bun:test";
import { RECORD_OPTIONS } from "../../src/api/record.ts";
import { TEST_OPTIONS } from "../../src/api/test.ts";
import { command as ls } from "../../src/cli/commands/ls.ts";
import { command as record } from "../../src/cli/commands/record.ts";
import { command as replay } from "../../src/cli/commands/replay.ts";
import { command as suite } from "../../src/cli/commands/test.ts";
import { findProjectFile } from "../../src/cli/find-project-file.ts";
import { parseArguments } from "../../src/cli/parse.ts";
import { projectFlags } from "../../src/cli/project-file.ts";

const flagsFor = (command, text) =>
  projectFlags({ read: () => Buffer.from(text) }, "/p/codeinstances.json", command, [record, replay, ls, suite]);

test("a file as people save it gives each command its flags", () => {
  const text =
    '\ufeff{\r\n // ours\r\n "replay": {"timeout": "2m"}, "Timeout": 30, "upstreamCa": "ca.pem", "record": {"env": ["A", "B",]}, "strict": true,\r\n}';
  expect(Object.fromEntries(flagsFor(record, text))).toEqual({
    timeout: ["30"],
    "upstream-ca": ["/p/ca.pem"],
    env: ["A", "B"],
  });
  expect(Object.fromEntries(flagsFor(replay, text))).toEqual({
    timeout: ["2m"],
    "upstream-ca": ["/p/ca.pem"],
    strict: true,
  });
});

test("a time or a label at the top leaves no run out of a suite", () => {
  const names = (command, text) => [...flagsFor(command, text).keys()];
  const top = '{"since": "1d", "until": "1h", "label": "team=pay"}';
  expect([ls, record, suite].map((command) => names(command, top))).toEqual([["since", "until"], ["label"], []]);
  expect(names(suite, `{"test": ${top}}`)).toEqual(["since", "until", "label"]);
});

test("the command line wins, or adds to a list", () => {
  const args = parseArguments(record, ["--timeout", "1s", "--env", "B"]).over(
    flagsFor(record, '{"timeout": "9s", "env": "A"}'),
  );
  expect([args.options(RECORD_OPTIONS).timeout, args.list("env")]).toEqual([1000, ["A", "B"]]);
});

test.each([
  ['{"no-isolate": true, "no-gate": true}', ["--isolate", "--gate"], true],
  ['{"isolate": true, "gate": true}', ["--no-isolate", "--no-gate"], false],
  ['{"test": {"isolate": true, "gate": true}, "no-isolate": true, "no-gate": true}', [], true],
  ['{"test": {"isolate": false, "gate": false}, "no-isolate": true, "no-gate": true}', [], false],
])("with %s, the nearer of a switch and its opposite wins", (text, words, expected) => {
  const { isolate, gate } = parseArguments(suite, words).over(flagsFor(suite, text)).options(TEST_OPTIONS);
  expect([isolate, gate]).toEqual([expected, expected]);
});

test.each([
  ['{"strcit": true}', '"strcit" isn\'t a flag; did you mean "strict"?'],
  ['{"strict": "yes"}', '"strict" takes true or false, not "yes"'],
  ['{"env": [1]}', '"env" takes text or a list of texts, not [1]'],
  ['{"record": {"strict": true}}', '"record.strict" isn\'t a flag'],
  ['{"replay": true}', '"replay" takes an object'],
])("%s is an error that names the key", (text, cause) => {
  expect(() => flagsFor(record, text)).toThrow(`/p/codeinstances.json: ${cause}`);
});

test("a backslash in a folder's name is a character like any other", () => {
  const [path, looked] = ["/p/a\\b/codeinstances.json", []];
  const files = {
    kindOf: (candidate) => void looked.push(candidate),
    read: () => Buffer.from('{"upstream-ca": ["c\\\\d.pem", "/e.pem"]}'),
  };
  expect(findProjectFile({ files, processes: { directory: () => "/p/a\\b" } })).toBeUndefined();
  expect(looked).toEqual([path, "/p/codeinstances.json", "/codeinstances.json"]);
  expect(projectFlags(files, path, record, [record]).get("upstream-ca")).toEqual(["/p/a\\b/c\\d.pem", "/e.pem"]);
});
