import { expect, test } from "bun:test";
import { GREP_OPTIONS } from "../../src/api/grep.ts";
import { RECORD_OPTIONS } from "../../src/api/record.ts";
import { TEST_OPTIONS } from "../../src/api/test.ts";
import { command as grep } from "../../src/cli/commands/grep.ts";
import { command as record } from "../../src/cli/commands/record.ts";
import { command as replay } from "../../src/cli/commands/replay.ts";
import { command as testCommand } from "../../src/cli/commands/test.ts";
import { commandHelp } from "../../src/cli/help.ts";
import { parseArguments } from "../../src/cli/parse.ts";

test.each(["007", "1e3", "", "-x", "true", "a=b", "a.b"])("the value %j stays text", (value) => {
  expect(parseArguments(record, ["-o", value]).text("output")).toBe(value);
  expect(parseArguments(record, [`-output=${value}`]).text("output")).toBe(value);
});

test("long flags work with one dash, and the program's words are left alone", () => {
  const args = parseArguments(record, ["-env", "A", "--env=B", "-keep-secrets", "--", "agent", "-env", "--", "007"]);
  expect([args.list("env"), args.has("keep-secrets"), args.has("quiet")]).toEqual([["A", "B"], true, false]);
  expect(args.program).toEqual(["agent", "-env", "--", "007"]);
  expect(parseArguments(record, ["-q", "agent", "-o", "x"]).program).toEqual(["agent", "-o", "x"]);
});

test.each([
  ["30s", 30_000],
  ["1h30m", 5_400_000],
  ["2", 2000],
  ["1.5 M", 90_000],
  ["250ms", 250],
])("%s is %d ms", (text, value) => {
  expect(parseArguments(record, ["--timeout", text]).options(RECORD_OPTIONS).timeout).toBe(value);
});

test.each([
  [["a", "--jsno"], "unknown option --jsno"],
  [["a", "--pace"], "--pace needs a value"],
  [["a", "--json=1"], "--json takes no value"],
  [["a", "--pace", "x", "--pace", "y"], "--pace is given twice"],
  [[], "replay needs a file"],
  [["a", "b"], 'unexpected argument "b"'],
])("replay %j is refused", (words, cause) => {
  expect(() => parseArguments(replay, words)).toThrow(cause);
});

test("short flags may share a dash, and take a number without a space", () => {
  const args = parseArguments(grep, ["-iF", "-lm2", "acme"]);
  expect(["ignore-case", "fixed-strings", "files-with-matches"].every((name) => args.has(name))).toBe(true);
  expect([args.options(GREP_OPTIONS).maxCount, args.files]).toEqual([2, ["acme"]]);
  for (const word of ["-ix", "-mi", "-i2"])
    expect(() => parseArguments(grep, [word])).toThrow(`unknown option ${word}`);
});

test.each(["007", "true", "false", ""])("the file %j stays text, also after a switch", (file) => {
  for (const flag of ["--json", "--ignore-output", "--no-shims"]) {
    const args = parseArguments(replay, [flag, file]);
    expect([args.files, args.has(flag.slice(2))]).toEqual([[file], true]);
  }
});

test.each(["--no-json", "--shims", "--ignoreOutput", "--ignore.a", "--__proto__"])(
  "%s is no flag, though cac would take it",
  (word) => {
    expect(() => parseArguments(replay, ["a", word])).toThrow(`unknown option ${word}`);
  },
);

test("flags become the library's options", () => {
  const words = [
    "--no-shims",
    "-j2",
    "--shard",
    "1/4",
    "--ignore-host",
    "a",
    "--ignore-host",
    "b",
    "--pace",
    "RECORDED",
  ];
  expect(parseArguments(testCommand, words).options(TEST_OPTIONS)).toEqual({
    shims: false,
    jobs: 2,
    shard: { index: 1, count: 4 },
    ignoreHosts: ["a", "b"],
    pace: "recorded",
  });
});

test.each([
  [["--isolate"], true],
  [["--isolate", "--no-isolate"], false],
  [["--no-isolate", "--isolate"], false],
  [[], undefined],
])("%j gives isolate: %j", (words, isolate) => {
  expect(parseArguments(testCommand, words).options(TEST_OPTIONS).isolate).toBe(isolate);
});

test("the help gives each default as its flag would take it, and none for a switch", () => {
  const defaults = commandHelp(testCommand).flatMap(
    (line) => /(--[\w-]+).*\(default: (\w+)\)$/.exec(line)?.slice(1).join(" ") ?? [],
  );
  expect(defaults).toEqual(["--expect auto", "--timeout 2m", "--pace instant"]);
});
