import { expect, test } from "bun:test";
import { pathToFileURL } from "node:url";
import { FORK_OPTIONS } from "../../src/api/fork.ts";
import { resolveOptions } from "../../src/api/options/option.ts";
import { RECORD_OPTIONS } from "../../src/api/record.ts";
import { REPLAY_OPTIONS } from "../../src/api/replay.ts";
import { SHRINK_OPTIONS } from "../../src/api/shrink.ts";
import { TEST_OPTIONS } from "../../src/api/test.ts";
import { asFlags, flagsOf } from "../../src/cli/flags.ts";
import { CodeInstancesError, OptionError } from "../../src/model/errors.ts";

function refusal(table, given) {
  try {
    resolveOptions(table, given);
  } catch (error) {
    return error;
  }
  throw new Error(`${JSON.stringify(given)} was accepted`);
}

test("options get their defaults, and one that is undefined counts as missing", () => {
  const defaults = { expect: "auto", timeout: 120_000, pace: "instant", shims: true, strict: false, ignore: [] };
  expect(resolveOptions(TEST_OPTIONS, {})).toMatchObject(defaults);
  expect(resolveOptions(TEST_OPTIONS, { timeout: undefined, shims: undefined, unheardOf: undefined })).toMatchObject(
    defaults,
  );
});

test("options are resolved to what the job works with", () => {
  const { output, input, redact, env, passthrough } = resolveOptions(RECORD_OPTIONS, {
    command: ["true"],
    output: pathToFileURL("/runs/a b.instance"),
    input: "é",
    redact: ["a+", /b/i],
    env: { SET: "1", UNSET: undefined },
    passthrough: ["a.test"],
  });
  expect([output, [...input], redact, Object.keys(env)]).toEqual([
    "/runs/a b.instance",
    [0xc3, 0xa9],
    [/a+/, /b/i],
    ["SET"],
  ]);
  expect(["www.a.test", "b.test"].map((host) => passthrough({ host, port: 443 }))).toEqual([true, false]);
});

test("a pattern of shrink keeps no position between runs", () => {
  const { match } = resolveOptions(SHRINK_OPTIONS, { pass: "a", match: [/boom/gi, "(?i)^BOOM$"] });
  expect(match.flatMap((pattern) => [pattern.test("a\nboom"), pattern.test("a\nboom")])).toEqual([
    true,
    true,
    true,
    true,
  ]);
});

test.each([
  [REPLAY_OPTIONS, { ignoreHosts: ["a b/"] }, "--ignore-host", 'takes HOST or HOST:PORT, not "a b/"'],
  [REPLAY_OPTIONS, { allow: ["a b/"] }, "--allow", 'takes HOST or HOST:PORT, not "a b/"'],
  [REPLAY_OPTIONS, { ignore: [" "] }, "--ignore", '" " is empty'],
  [REPLAY_OPTIONS, { redact: ["a*"] }, "--redact", "takes a pattern that doesn't match empty text"],
  [REPLAY_OPTIONS, { pace: "slow" }, "--pace", 'must be "instant" or "recorded"'],
  [REPLAY_OPTIONS, { timeout: Number.NaN }, "--timeout", "must be a number of milliseconds above 0"],
  [REPLAY_OPTIONS, { strict: null }, "--strict", "must be true or false"],
  [REPLAY_OPTIONS, { upstreamCa: [""] }, "--upstream-ca", "must be an array of paths, not empty text"],
  [REPLAY_OPTIONS, { cwd: new URL("https://a.test/") }, "--cwd", "must be a path or a file: URL"],
  [TEST_OPTIONS, { jobs: 1.5 }, "--jobs", "must be a whole number from 1"],
  [
    TEST_OPTIONS,
    { shard: { index: 3, count: 2 } },
    "--shard",
    "must be { index, count } with an index from 1 to the count",
  ],
  [FORK_OPTIONS, { answer: [], at: 1, output: "a" }, "--answer", "must be an object, a path or a file: URL"],
])(
  "an error holds the option and the problem, and is worded for its reader, case %#",
  (table, given, flag, problem) => {
    const [error, [option]] = [refusal(table, given), Object.keys(given)];
    expect([error instanceof OptionError, error instanceof CodeInstancesError]).toEqual([true, true]);
    expect(error).toMatchObject({ name: "CodeInstancesError", code: "usage", option, problem });
    expect([error.message, error.messageIn(asFlags(flagsOf(table)))]).toEqual([
      `${option} ${problem}`,
      `${flag} ${problem}`,
    ]);
  },
);

test("a misspelt option is named, and not the one that it leaves missing", () => {
  const { option, message } = refusal(RECORD_OPTIONS, { command: ["true"], outptu: "a" });
  expect(option).toBe("outptu");
  expect(message).toStartWith('unknown option "outptu"; there are command, cwd, env,');
  expect(message).not.toContain("terminal");
});

test.each(["toString", "valueOf", "hasOwnProperty"])("%s is no option, though every object has one", (name) => {
  expect(refusal(REPLAY_OPTIONS, { [name]: true }).message).toStartWith(`unknown option "${name}"`);
});

test.each([[null], [[]], ["strict"], [new Map()]])("%j isn't an object of options", (given) => {
  expect(refusal(REPLAY_OPTIONS, given).message).toBe("the options must be an object");
});
