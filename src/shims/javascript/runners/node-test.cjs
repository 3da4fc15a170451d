// `import { test } from "codeinstances/node-test"`. See docs/javascript-tests.md.
// No hook of node:test can tell which test it runs for, or come last. So we take hold of the runner's own object for
// each marked test, which is an async resource, and put our steps around its `run`.
/** @import { Callable, NodeTest } from "./types.d.ts" */
const { createHook } = require("node:async_hooks");
const { readFileSync } = require("node:fs");
const { resolve } = require("node:path");
const nodeTest = require("node:test");
const { fileURLToPath } = require("node:url");
const { callSites } = require("../call-sites.cjs");
const { chainable, instanceOption } = require("./chainable.cjs");
const { lendVariables } = require("./lend-variables.cjs");
const { asArgument, asPattern, IS_INSIDE_RUN, MarkedTests, numbered } = require("./marked-tests.cjs");
const { failure } = require("./recorder.cjs");
const { running, startedBy } = require("./whose-work.cjs");

/** The other members of `test` are suites, hooks and mocks. */
const DECLARES_TEST = /^(?:test|it|skip|todo|only|expectFailure)$/;
/** With these, a test that declares others may never run. */
const FILTER = /^--test-(?:name-pattern|skip-pattern|only)/;
/** A file that awaits at its top level may declare more tests after its first have begun. */
const AWAITS_AT_TOP = /^(?:(?:const|let|var) [^=]*= )?await |\bawait (?:test|it|describe|suite)\b/m;

const MAIN_FILE = require.resolve(resolve(process.argv[1] ?? __filename));
const MAY_DECLARE_LATE = AWAITS_AT_TOP.test(readFileSync(MAIN_FILE, "utf8"));

/** @type {NodeTest[]} In the order of their declaration. */
const declared = [];
/** @type {Set<AbortSignal>} Those of the tests that are running, marked or not. Each is aborted as its test ends. */
const signals = new Set();
let hasFailures = false;

/** @returns {typeof nodeTest.test} */
function markedTest() {
  const tests = new MarkedTests(outside);
  /** @type {string | undefined} */
  let loading = fileOf();
  lendVariables(() => loading);
  nodeTest.beforeEach(({ signal }) => {
    loading = undefined;
    signals.add(signal);
  });
  process.once("beforeExit", () => listUnused(tests));
  return chainable(nodeTest.test, (call, args, steps) => {
    // A test inside a marked one is a part of its run.
    const isInside = running.test && startedBy.getStore() === running.test;
    const hasBody = args.some((arg) => typeof arg === "function");
    if (isInside || !hasBody || !steps.every(({ name }) => DECLARES_TEST.test(name))) return call(...args);
    return declare(tests, call, args);
  });
}

/** @returns {import("./types.d.ts").Outside | undefined} */
function outside() {
  for (const signal of signals) if (signal.aborted) signals.delete(signal);
  if (signals.size > 0) return undefined;
  const [root] = declared.slice(0, 1).flatMap(suitesOf);
  /** @type {(test: NodeTest) => NodeTest[]} */
  const andBelow = (test) => [test, ...(isSuite(test) ? test.subtests.flatMap(andBelow) : [])];
  const inHooks = (root ? andBelow(root) : []).filter(({ hooks }) =>
    [...hooks.before, ...hooks.after].some(({ startTime, endTime }) => startTime && !endTime),
  );
  const served = inHooks.flatMap(andBelow).filter((test) => !isSuite(test) && !test.skipped);
  const file = fileOf(served[0]);
  const names = served.flatMap((test) => namesIn(file).get(test) ?? []);
  const isWhole = served.length > 0 && !(MAY_DECLARE_LATE && inHooks[0] === root);
  return { file, names: isWhole && names.length === served.length ? names : undefined };
}

/** @type {(test: NodeTest) => boolean} */
const isSuite = (test) => !test.parent || test.constructor.name === "Suite";

/**
 * @param {InstanceType<typeof MarkedTests>} tests
 * @param {Callable} call
 * @param {unknown[]} args
 * @returns {unknown}
 */
function declare(tests, call, args) {
  const count = declared.length;
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test" || declared.length > count) return;
      const test = /** @type {NodeTest} */ (resource);
      const { run } = test;
      declared.push(test);
      test.run = () => (test.skipped ? run.call(test) : runMarked(tests, test, instanceOption(args), run.bind(test)));
    },
  });
  hook.enable();
  let result;
  try {
    result = call(...args);
  } finally {
    hook.disable();
  }
  const test = declared[count];
  if (!test?.parent || !test.abortController) throw failure("this version of node:test isn't supported");
  tests.prepare(fileOf(test));
  // No other test may run beside it, or their calls couldn't be told apart.
  for (const suite of suitesOf(test)) suite.concurrency = 1;
  // Reports would say that it is declared in our file.
  const site = callSites(8).find((one) => !one.getFileName()?.startsWith(__dirname.replace(/runners$/, "")));
  const [file, line, column] = [site?.getFileName(), site?.getLineNumber(), site?.getColumnNumber()];
  if (file && line && column) test.loc = { file: file.startsWith("file:") ? fileURLToPath(file) : file, line, column };
  return result;
}

/**
 * @param {InstanceType<typeof MarkedTests>} tests
 * @param {NodeTest} test
 * @param {unknown} options
 * @param {() => Promise<void>} run
 * @returns {Promise<void>}
 */
async function runMarked(tests, test, options, run) {
  const [{ postRun }, parent] = [test, /** @type {NodeTest} */ (test.parent)];
  // `run` takes the test's place among its siblings at once, and the next would start if we didn't.
  Object.assign(parent, { activeSubtests: parent.activeSubtests + 1 });
  const begun = await beginAlone(tests, test, options).catch((error) => failInPlace(test, error));
  Object.assign(parent, { activeSubtests: parent.activeSubtests - 1 });
  if (!begun) {
    // It is then reported without being run.
    test.abortController.abort();
    return run();
  }
  // The runner calls each in the async context in which it was declared. What a hook leaves running is the test's too.
  const parts = [test, ...parent.hooks.beforeEach, ...parent.hooks.afterEach].map((part) => ({ part, fn: part.fn }));
  for (const { part, fn } of parts) {
    // Its length tells the runner whether it takes a callback.
    part.fn = new Proxy(fn, { apply: (_, self, args) => begun.within(() => Reflect.apply(fn, self, args)) });
  }
  // The report waits for our verdict. A parent that cancels the test gives an argument, and can't wait.
  test.postRun = (...args) => void (args.length > 0 && postRun.apply(test, args));
  await run();
  for (const { part, fn } of parts) part.fn = fn;
  const hasPassed = test.passed && test.subtests.every(({ passed, isTodo }) => passed || isTodo);
  const { error, notes } = await begun.end(test.skipped ? "skipped" : hasPassed ? "passed" : "failed");
  for (const note of notes) Object(test).diagnostic(note);
  if (error) failInPlace(test, error);
  postRun.call(test);
}

/**
 * @param {InstanceType<typeof MarkedTests>} tests
 * @param {NodeTest} test
 * @param {unknown} options
 * @returns {ReturnType<InstanceType<typeof MarkedTests>["begin"]>}
 */
async function beginAlone(tests, test, options) {
  const parent = /** @type {NodeTest} */ (test.parent);
  // The runner starts these hooks early, and waits for them in the first test. It reports their errors itself.
  await parent.runHook("before", parent.getRunArgs()).catch(() => {});
  if (suitesOf(test).some(({ activeSubtests }) => activeSubtests > 1))
    throw failure("another test is running beside this marked one; declare it in a describe, or drop `concurrency`");
  const file = fileOf(test);
  const name = namesIn(file).get(test) ?? test.name;
  const command = ["node", ...loaders(), "--test", `--test-name-pattern=^${asPattern(test.name)}$`, asArgument(file)];
  return tests.begin({ file, name, options, command });
}

/** @returns {string[]} The flags without which the test file might not load. */
function loaders() {
  const line = process.execArgv.join("\0");
  return [...line.matchAll(/(?<=^|\0)(--import|--require|--loader)[\0=]([^\0]+)/g)].map(
    ([, flag, what]) => `${flag}=${what}`,
  );
}

/**
 * The runner keeps one error for a test. Ours says why the test's own came about, so it takes that one's place.
 * @param {NodeTest} test
 * @param {Error} error
 * @returns {undefined}
 */
function failInPlace(test, error) {
  const cause = test.error?.cause ?? test.error;
  if (cause) Object.defineProperty(error, "cause", { value: cause });
  Object.assign(test, { error: null, expectFailure: false, skipped: false });
  // Reporters know a test's error by this wrapping.
  const wrapped = { code: "ERR_TEST_FAILURE", failureType: "testCodeFailure", cause: error };
  test.fail(Object.assign(failure(error.message), wrapped));
  hasFailures = true;
}

/** @type {(test: NodeTest) => NodeTest[]} Those around it, from the root on. */
function suitesOf({ parent }) {
  return parent ? [...suitesOf(parent), parent] : [];
}

/** @type {(test?: NodeTest) => string} */
function fileOf(test) {
  return test?.entryFile ?? MAIN_FILE;
}

/** @type {{ count: number, file: string, names: Map<NodeTest, string> }} */
let named = { count: 0, file: "", names: new Map() };

/** @type {(file: string) => Map<NodeTest, string>} */
function namesIn(file) {
  if (named.count === declared.length && named.file === file) return named.names;
  const inFile = declared.filter((test) => fileOf(test) === file);
  const names = numbered(inFile.map((test) => [...suitesOf(test).slice(1), test].map(({ name }) => name).join(" > ")));
  named = { count: declared.length, file, names: new Map(inFile.map((test, index) => [test, names[index] ?? ""])) };
  return named.names;
}

/**
 * @param {InstanceType<typeof MarkedTests>} tests
 * @returns {Promise<void>}
 */
async function listUnused(tests) {
  /** @type {(test: NodeTest) => boolean} The tests of a skipped suite are never declared. */
  const hidesTests = (test) => (test.skipped && isSuite(test)) || test.subtests.some(hidesTests);
  if (declared.slice(0, 1).flatMap(suitesOf).some(hidesTests)) return;
  if (hasFailures || process.execArgv.some((flag) => FILTER.test(flag))) return;
  for (const file of new Set(declared.map(fileOf))) {
    const unused = await tests.unusedFiles(file, [...namesIn(file).values()]);
    if (unused) process.stderr.write(`${unused}\n`);
  }
}

const test = IS_INSIDE_RUN ? nodeTest.test : markedTest();
const it = test;

module.exports = { it, test };
