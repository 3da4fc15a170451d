// `import { test } from "codeinstances/vitest"`. See docs/javascript-tests.md.
/** @import { RunnerTask, RunnerTestFile, RunnerTestCase } from "vitest" */
import { createRequire, SourceMap } from "node:module";
import * as vitest from "vitest";

// Vitest compiles what a linked package imports, which would make second copies of the shim's modules.
const require = createRequire(import.meta.url);
const { addSourceMaps } = require("../values/source-text.cjs");
const { chainable, instanceOption } = require("./chainable.cjs");
const { lendVariables } = require("./lend-variables.cjs");
const { asArgument, asPattern, IS_INSIDE_RUN, MarkedTests, numbered } = require("./marked-tests.cjs");

const { TestRunner } = vitest;
if (!TestRunner?.getSuiteHooks) throw new Error("codeinstances/vitest needs Vitest 4.1 or later");

/** @type {WeakMap<RunnerTask, { options: unknown, name?: string }>} */
const marked = new WeakMap();
/** @type {WeakSet<RunnerTestFile>} */
const hooked = new WeakSet();
/** @type {() => { filepath?: string, current?: RunnerTask, evaluatedModules?: { getModuleSourceMapById(id: string): { map: object } | null } }} */
const worker = () => Reflect.get(globalThis, "__vitest_worker__") ?? {};

export const test = IS_INSIDE_RUN ? vitest.test : markedTest();
export const it = test;

/** @returns {typeof vitest.test} */
function markedTest() {
  const tests = new MarkedTests(outside);
  addSourceMaps(sourceMaps());
  lendVariables(() => (TestRunner.getCurrentTest() ? undefined : worker().filepath));
  return chainable(vitest.test, (call, args) => {
    const collector = TestRunner.getCurrentTest() ? undefined : collectorIfAny();
    const before = collector?.tasks.length;
    const result = call(...args);
    for (const task of collector?.tasks.slice(before) ?? []) {
      if (task.type !== "test") continue;
      marked.set(task, { options: instanceOption(args) });
      // No other test may run beside it, or their calls couldn't be told apart.
      for (let /** @type {RunnerTask | undefined} */ one = task; one; one = one.suite) one.concurrent = false;
      tests.prepare(task.file.filepath);
      // The file has its hooks only once it has been collected.
      collector?.on("beforeAll", () => hookFile(tests, task.file));
    }
    return result;
  });
}

/** @returns {import("./types.d.ts").Outside | undefined} */
function outside() {
  const { current } = worker();
  if (!current || (current.type === "test" && !marked.has(current))) return undefined;
  const { file } = current;
  if (!file.result) return { file: file.filepath, isLoading: true };
  // Of concurrent tests, `current` is only the latest.
  if (testsIn(file).some((task) => task.result?.state === "run" && !marked.has(task))) return undefined;
  const served = testsIn(current).filter(({ mode }) => mode === "run" || mode === "queued");
  const isAllMarked = served.length > 0 && served.every((task) => marked.has(task));
  if (isAllMarked && !hooked.has(file)) nameTests(file);
  const names = isAllMarked ? served.map((task) => marked.get(task)?.name ?? "") : undefined;
  return { file: file.filepath, isLoading: false, names };
}

/** @type {(task: RunnerTask) => RunnerTask[]} */
function testsIn(task) {
  return task.type === "suite" ? task.tasks.flatMap(testsIn) : [task];
}

/** @returns {ReturnType<typeof TestRunner.getCurrentSuite> | undefined} Nothing in a setup file. */
function collectorIfAny() {
  try {
    return TestRunner.getCurrentSuite();
  } catch {
    return undefined;
  }
}

/**
 * Our hook is put in directly, so that it comes outside all others, and outside the tests' fixtures.
 * @param {InstanceType<typeof MarkedTests>} tests
 * @param {RunnerTestFile} file
 * @returns {Promise<void>}
 */
async function hookFile(tests, file) {
  if (hooked.has(file)) return;
  hooked.add(file);
  const hooks = TestRunner.getSuiteHooks(file);
  hooks.aroundEach.unshift((run, { task }) => (marked.has(task) ? runMarked(tests, task, run) : run()));
  const unused = await tests.unusedFiles(file.filepath, nameTests(file));
  if (unused) console.warn(unused);
}

/**
 * @param {InstanceType<typeof MarkedTests>} tests
 * @param {RunnerTestCase} task
 * @param {() => Promise<void>} run
 * @returns {Promise<void>}
 */
async function runMarked(tests, task, run) {
  const { filepath } = task.file;
  const { options, name = "" } = marked.get(task) ?? {};
  const command = [
    "npx",
    "vitest",
    "run",
    asArgument(filepath),
    "-t",
    `^${titlesOf(task).map(asPattern).join(" (> )?")}$`,
  ];
  // A test that is expected to fail would pass because of our error.
  const isMeantToFail = task.fails === true;
  const begun = await tests.begin({ file: filepath, name, options, command }).catch((error) => {
    Object.assign(task, { fails: false });
    throw error;
  });
  // It throws only if our own start took longer than a hook may.
  await begun.within(run).catch(async (/** @type {unknown} */ error) => {
    await begun.end("failed");
    throw error;
  });
  const { state, pending } = /** @type {{ state?: string, pending?: boolean }} */ (task.result ?? {});
  const hasPassed = (state === "pass") !== isMeantToFail;
  const { error, notes } = await begun.end(pending || state === "skip" ? "skipped" : hasPassed ? "passed" : "failed");
  if (notes.length > 0) console.warn(notes.join("\n"));
  if (!error) return;
  Object.assign(task, { fails: false });
  // A test that skipped itself would hide the error.
  if (task.result) Object.assign(task.result, { state: "fail", pending: false });
  throw error;
}

/**
 * @param {RunnerTestFile} file
 * @returns {string[]}
 */
function nameTests(file) {
  const tasks = testsIn(file).filter((task) => marked.has(task));
  const names = numbered(tasks.map((task) => titlesOf(task).join(" > ")));
  for (const [index, task] of tasks.entries()) Object.assign(marked.get(task) ?? {}, { name: names[index] });
  return names;
}

/** @type {(task: RunnerTask) => string[]} */
function titlesOf({ suite, name }) {
  return [...(suite && !("filepath" in suite) ? titlesOf(suite) : []), name];
}

/**
 * A value is known by the text of the line that read it, and Vitest runs code whose lines have moved.
 * @returns {(file: string) => SourceMap | undefined}
 */
function sourceMaps() {
  /** @type {WeakMap<object, SourceMap>} */
  const decoded = new WeakMap();
  return (file) => {
    const map = worker().evaluatedModules?.getModuleSourceMapById(file)?.map;
    if (map && !decoded.has(map)) decoded.set(map, new SourceMap(/** @type {SourceMap["payload"]} */ (map)));
    return map && decoded.get(map);
  };
}
