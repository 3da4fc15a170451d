// `import { test } from "codeinstances/bun-test"`. See docs/javascript-tests.md.
// Each declaration goes into a suite of its own, which holds our hook. That suite has no title, so it is in no report or filter.
/** @import { Step } from "./chainable.cjs" */
/** @import { BegunTest } from "./marked-tests.cjs" */
/** @import { BunSuite, BunTask, BunTestModule, Callable } from "./types.d.ts" */
const { createRequire } = require("node:module");
const { rewriteArguments } = require("../rewrite-arguments.cjs");
const { chainable, instanceOption } = require("./chainable.cjs");
const { lendVariables } = require("./lend-variables.cjs");
const { asArgument, asPattern, IS_INSIDE_RUN, MarkedTests } = require("./marked-tests.cjs");
const { failure } = require("./recorder.cjs");

/** @type {BunTestModule} */
const bunTest = createRequire(__filename)("bun:test");
const { aroundEach, beforeAll, afterAll, describe, expect, jest, vi } = bunTest;
if (!aroundEach) throw new Error("codeinstances/bun-test needs Bun 1.5 or later");

/** Calling one of these declares no test. */
const NO_TEST = /^(?:each|for|if|\w+If|extend|override|scoped|(?:before|after|around)(?:All|Each))$/;
/** Only our own steps count against it, and the first waits for the recorder to start. */
const HOOK_TIMEOUT_MS = 60_000;

/**
 * @typedef {object} Declaration One call of `test`, or of `test.each(rows)`.
 * @property {unknown} options
 * @property {boolean} isMeantToFail
 * @property {string} suffix What tells it from the other rows of a table that all have one title.
 * @property {Error[]} hidden Our errors in a test that is meant to fail, which Bun takes for its success.
 */

/** @type {Map<string, { count: number, ids: Map<string, string> }>} By file: how many marked tests it has, and by name those that ran. */
const files = new Map();
/** @type {Declaration | undefined} The one whose tests are running. */
let current;
/** @type {BegunTest | undefined} */
let begun;

/** @returns {import("./types.d.ts").Outside | undefined} Bun lists no suite's tests, so any may be unmarked. */
function outside() {
  const { currentTestName, testPath: file } = expect.getState();
  return currentTestName === undefined && file ? { file } : undefined;
}

/** @returns {Callable} */
function markedTest() {
  const tests = new MarkedTests(
    outside,
    // Bun fakes the clock itself, beneath our hooks. A fake time must win over the recorded one.
    ({ kind }) => jest.isFakeTimers() || (kind === "clock" && jest.getMockedSystemTime() !== null),
  );
  for (const owner of [jest, vi]) {
    // Fake timers start from the time of day, which has to be the recorded one.
    rewriteArguments({ warn() {}, isIdle: () => !begun }, owner, "useFakeTimers", ([options]) => [
      { now: Date.now(), ...(typeof options === "object" && options) },
    ]);
  }
  lendVariables(() => {
    const { currentTestName, testPath } = expect.getState();
    return currentTestName === undefined && !begun ? testPath : undefined;
  });
  /** @type {(context: { task: BunTask }, use: () => Promise<void>) => Promise<void>} */
  const firstFixture = async ({ task }, use) => runMarked(tests, task, use);
  /** @type {import("./chainable.cjs").Around} */
  const around = (call, args, steps) => {
    const last = steps.at(-1);
    if (last?.name === "extend" && !last.args && !steps.slice(0, -1).some(({ name }) => name === "extend")) {
      // Automatic fixtures are set up before any hook, so the test has to begin in one that comes before them.
      return Object(call({ codeinstances: [firstFixture, { auto: true }] })).extend(...args);
    }
    const isSuite = steps.some(({ name }) => name === "describe" || name === "suite");
    if (isSuite || (last && !last.args && NO_TEST.test(last.name))) return call(...args);
    return declare(tests, call, args, steps);
  };
  // No other test may run beside a marked one, or their calls couldn't be told apart.
  return chainable(bunTest.test, around, (name) => name.startsWith("concurrent"));
}

/**
 * @param {InstanceType<typeof MarkedTests>} tests
 * @param {Callable} call
 * @param {unknown[]} args
 * @param {readonly Step[]} steps
 * @returns {void}
 */
function declare(tests, call, args, steps) {
  const { testPath } = expect.getState();
  tests.prepare(testPath);
  const tableStep = steps.find(({ name }) => name === "each" || name === "for");
  const table = tableStep?.args;
  const optionsAt = args.findIndex((arg) => typeof arg === "object" && arg !== null);
  /** @type {Declaration} */
  const declaration = {
    options: instanceOption(args),
    isMeantToFail:
      Object(args[optionsAt]).fails === true ||
      steps.some(
        ({ name, args: [condition] = [] }) => /^fail(?:ing|s)$/.test(name) || (name === "failingIf" && condition),
      ),
    suffix: "",
    hidden: [],
  };
  const known = files.get(testPath);
  // With --rerun-each, the file is loaded again after its tests have run.
  const file = known?.ids.size === 0 ? known : { count: 0, ids: new Map() };
  files.set(testPath, file);
  // The rows of a table in a template aren't counted, so the file's unused instances are then never listed.
  const rows = table?.length === 1 && Array.isArray(table[0]) ? table[0] : undefined;
  file.count += table ? (rows?.length ?? Number.NaN) : 1;
  const serial = args.map((arg, at) => (at === optionsAt ? { ...Object(arg), concurrent: undefined } : arg));
  if (!rows || /[%$]/.test(String(args[0]))) return inOwnSuite(tests, declaration, () => call(...serial));
  // These rows all have one title, and a running test doesn't tell which row it is.
  for (const [index, row] of rows.entries()) {
    const declareRow = /** @type {Callable} */ (tableStep?.call?.([row]));
    inOwnSuite(tests, { ...declaration, suffix: index > 0 ? ` (${index + 1})` : "" }, () => declareRow(...serial));
  }
}

/**
 * @param {InstanceType<typeof MarkedTests>} tests
 * @param {Declaration} declaration
 * @param {() => unknown} declareTests
 * @returns {void}
 */
function inOwnSuite(tests, declaration, declareTests) {
  describe.serial(() => {
    beforeAll(() => {
      current = declaration;
    });
    aroundEach?.((run, { task }) => (begun ? begun.within(run) : runMarked(tests, task, run)), HOOK_TIMEOUT_MS);
    afterAll(() => {
      const [error] = declaration.hidden.splice(0);
      if (error) throw error;
    });
    declareTests();
  });
}

/**
 * @param {InstanceType<typeof MarkedTests>} tests
 * @param {BunTask} task
 * @param {() => Promise<void>} run
 * @returns {Promise<void>}
 */
async function runMarked(tests, task, run) {
  const { options, isMeantToFail, suffix, hidden } = /** @type {Declaration} */ (current);
  const { filepath } = task.file;
  const name = titlesOf(task).join(" > ") + suffix;
  const { count = 0, ids = new Map() } = files.get(filepath) ?? {};
  try {
    // Bun doesn't tell which was declared first, and under --randomize either may run first.
    if ((ids.get(name) ?? task.id) !== task.id) throw failure("another marked test of this file has the same name");
    const isLast = ids.size < ids.set(name, task.id).size && ids.size === count;
    const pattern = `^${asPattern(titlesOf(task).join(" "))}$`;
    const command = ["bun", "test", `./${asArgument(filepath)}`, "-t", pattern];
    const test = await tests.begin({ file: filepath, name, options, command });
    begun = test;
    await test.within(run);
    begun = undefined;
    const { state } = task.result;
    const hasPassed = (state === "pass") !== isMeantToFail;
    const { error, notes } = await test.end(state === "skip" ? "skipped" : hasPassed ? "passed" : "failed");
    const unused = isLast && (await tests.unusedFiles(filepath, [...ids.keys()]));
    for (const text of [...notes, unused]) if (text) process.stderr.write(`${text}\n`);
    if (error) throw error;
  } catch (error) {
    if (isMeantToFail || task.result.state === "skip") hidden.push(/** @type {Error} */ (error));
    throw error;
  }
}

/** @type {(task: BunSuite) => string[]} */
function titlesOf({ suite, name }) {
  return [...(suite ? titlesOf(suite) : []), name].filter(Boolean);
}

const test = IS_INSIDE_RUN ? bunTest.test : markedTest();
const it = test;

module.exports = { it, test };
