// A stray call is one that the shim doesn't lead to the proxy: any outside the tests, and in a marked test those over
// UDP or a Unix socket. The recorder says whether it may go, and what to tell the user.
/** @import { Answers, Outside, StrayKind } from "./types.d.ts" */
const { relative, resolve } = require("node:path");
const { askAndWait, environment, RUNNER_PID } = require("./recorder.cjs");
const { refuse, running, startedBy } = require("./whose-work.cjs");

/** With a marked test's variables, the judge would count as a process of that test. */
const PLAIN_ENVIRONMENT = environment();

/** @type {Set<string>} The files of which a test has been recorded. In the mode `once`, it then has an instance too. */
const recordedFiles = new Set();
/** @type {Map<string, Answers["judge"]>} By question. */
const verdicts = new Map();
/** @type {Set<string>} */
const markedFiles = new Set();
/** @type {Map<string, string>} The notes of files that have declared no marked test so far, each with its file. */
const heldBack = new Map();
/** @type {Set<string>} */
const told = new Set();
/** @type {() => Outside | undefined} */
let whatIsOutside = () => undefined;
/** @type {<T>(work: () => T) => T} */
let whileIdle = (work) => work();

/**
 * @param {() => Outside | undefined} outside Gives nothing while an unmarked test runs.
 * @param {<T>(work: () => T) => T} unhooked Runs our own work with the shim idle.
 * @returns {void}
 */
function judgeStrayCalls(outside, unhooked) {
  [whatIsOutside, whileIdle] = [outside, unhooked];
}

/**
 * @param {string} to `HOST:PORT` or `unix:PATH`.
 * @param {StrayKind} [kind]
 * @param {boolean} [isOpen] It is a write to a connection, whose server can't change any more.
 * @returns {Error | undefined} Its refusal. That fails a running marked test, unless it is of a datagram.
 */
function strayCall(to, kind = "stream", isOpen = false) {
  const test = running.test ?? startedBy.getStore();
  const outside = test ? undefined : whatIsOutside();
  const asker = test ? { file: test.file, names: [test.name], options: test.options } : outside;
  if (!asker) return undefined;
  const mode = test?.mode ?? (recordedFiles.has(asker.file) ? "record" : (process.env.CODEINSTANCES_MODE ?? ""));
  const question = { to, kind, ...asker, mode, where: outside && placeOf(outside) };
  const key = JSON.stringify([question, isOpen]);
  const verdict = verdicts.get(key) ?? verdicts.get(JSON.stringify([question, false])) ?? judge(question);
  const { isRefused, note } = verdict;
  if (isOpen || !verdict.askAgain) verdicts.set(key, verdict);
  if (!note) return undefined;
  if (running.test && isRefused && kind !== "datagram") return refuse(note);
  if (running.test) running.test.notes.add(note);
  else tell(asker.file, note);
  return isRefused ? new Error(`codeinstances: ${note}`) : undefined;
}

/** @type {(outside: Outside) => string} */
function placeOf({ file, isLoading, names }) {
  const hook = "a beforeAll or afterAll";
  const part = isLoading ? "the import" : names || isLoading === false ? hook : `the import or ${hook}`;
  return `from ${part} of ${relative(process.cwd(), file)}`;
}

/**
 * @param {{ to: string, kind: StrayKind, names?: readonly string[] | undefined }} question
 * @returns {Answers["judge"]}
 */
function judge(question) {
  const { error, ...verdict } = whileIdle(() =>
    askAndWait("judge", { ...question, runner: RUNNER_PID }, PLAIN_ENVIRONMENT),
  );
  const isRefused = question.names !== undefined;
  return error ? { isRefused, note: `a call to ${question.to} couldn't be judged: ${error}` } : verdict;
}

/** @type {(file: string, note: string) => void} Once, and only for a file with marked tests. */
function tell(file, note) {
  if (!markedFiles.has(file)) heldBack.set(note, file);
  else if (told.size < told.add(note).size) process.stderr.write(`codeinstances: ${note}\n`);
}

/** @type {(file: string) => void} Call as a marked test is declared. */
function noteMarkedFile(file) {
  markedFiles.add(file);
  for (const [note, its] of heldBack) if (its === file && heldBack.delete(note)) tell(file, note);
}

/** @type {(host: string, port: unknown) => string} */
const endpointOf = (host, port) => `${/^[^[].*:|^:/.test(host) ? `[${host}]` : host}:${port}`;

/** @type {(path: string) => string} */
const socketAt = (path) => `unix:${path.startsWith("\0") ? `@${path.slice(1)}` : resolve(path)}`;

module.exports = { endpointOf, judgeStrayCalls, noteMarkedFile, recordedFiles, socketAt, strayCall };
