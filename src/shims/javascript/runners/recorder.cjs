// Talks to `codeinstances runner`. See docs/runner-protocol.md.
/** @import { Answers } from "./types.d.ts" */
const { spawn, spawnSync } = require("node:child_process");
const { join } = require("node:path");
const { isMainThread } = require("node:worker_threads");

const CLI = join(__dirname, "../../../cli.js");
/** These are meant for the runner's own processes, and would load its hooks or its debugger into the recorder. */
const FOR_THE_RUNNER = /^(?:NODE_OPTIONS|BUN_OPTIONS|BUN_INSPECT\w*|NODE_V8_COVERAGE|NODE_TEST_\w+)$/;
const OWN_FLAGS = typeof Bun === "undefined" ? [] : ["--no-env-file", "--config=/dev/null"];
const LATEST_INPUT = Symbol.for("codeinstances.recorder");
const WORDS = [...OWN_FLAGS, CLI, "runner"];
/** Bun sets Vitest's variable too, even where it has no workers. */
const WORKER_SIGNS = typeof Bun === "undefined" ? ["VITEST_POOL_ID", "NODE_TEST_CONTEXT"] : ["BUN_TEST_WORKER_ID"];
const IS_WORKER = WORKER_SIGNS.some((name) => name in process.env);
/** The runner's main process, in which a global set-up may have started servers. */
const RUNNER_PID = IS_WORKER && isMainThread ? process.ppid : process.pid;

/** @returns {NodeJS.ProcessEnv} */
function environment() {
  const inherited = Object.entries(process.env).filter(([name]) => !FOR_THE_RUNNER.test(name));
  // Each test's file gets a hasher in WebAssembly. Bun collects all garbage whenever its few slots of "fast" memory run out.
  return { ...Object.fromEntries(inherited), BUN_JSC_useWasmFastMemory: "0" };
}

/**
 * The stack would only show our own code, so the error has none.
 * @param {string} text
 * @returns {Error}
 */
function failure(text) {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  const error = new Error(text.startsWith("codeinstances: ") ? text : `codeinstances: ${text}`);
  Error.stackTraceLimit = stackTraceLimit;
  return Object.assign(error, { stack: `Error: ${error.message}` });
}

/** The recorder of this process or thread. It uses no timer, since a test may have faked those. */
class Recorder {
  #child = spawn(process.execPath, WORDS, { env: environment(), windowsHide: true });
  /** @type {{ resolve(line: string): void, reject(error: Error): void }[]} */
  #waiting = [];
  /** @type {string | undefined} */
  #whyGone;

  constructor() {
    const { stdin, stdout, stderr } = this.#child;
    // Some pools load this module afresh for each test file, in one process. The last file's recorder may then end.
    Reflect.get(process, LATEST_INPUT)?.end();
    Reflect.set(process, LATEST_INPUT, stdin);
    let [unread, complaints] = ["", ""];
    stdout.setEncoding("utf8").on("data", (text) => {
      const lines = (unread + text).split("\n");
      unread = lines.pop() ?? "";
      for (const line of lines) this.#waiting.shift()?.resolve(line);
      this.#holdProcessWhileWaiting();
    });
    stderr.setEncoding("utf8").on("data", (text) => {
      complaints += text;
    });
    // A failed write means that the recorder has ended, which `close` reports with its exit status.
    stdin.on("error", () => {});
    this.#child.on("error", (error) => this.#giveUp(`the recorder couldn't be started: ${error.message}`));
    this.#child.on("close", (code, signal) =>
      this.#giveUp(`the recorder ended with ${signal ?? `exit ${code}`}\n${complaints}`.trim()),
    );
  }

  /** @returns {number | undefined} */
  get pid() {
    return this.#child.pid;
  }

  /**
   * @template {keyof Answers} Op
   * @param {Op} op
   * @param {object} [members]
   * @returns {Promise<Answers[Op]>}
   */
  async ask(op, members = {}) {
    if (this.#whyGone) throw failure(this.#whyGone);
    const line = await new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
      this.#holdProcessWhileWaiting();
      this.#child.stdin.write(requestLine(op, members));
    });
    const answer = JSON.parse(line);
    if (answer.error) throw failure(answer.error);
    return answer;
  }

  /**
   * At other times the runner's process may end. That closes the recorder's input, and so ends it too.
   * @returns {void}
   */
  #holdProcessWhileWaiting() {
    const method = this.#waiting.length > 0 ? "ref" : "unref";
    for (const part of [this.#child, ...this.#child.stdio]) Object(part)[method]?.();
  }

  /**
   * @param {string} why
   * @returns {void}
   */
  #giveUp(why) {
    this.#whyGone ??= why;
    for (const { reject } of this.#waiting.splice(0)) reject(failure(this.#whyGone));
  }
}

/** @type {(op: string, members: object) => string} */
function requestLine(op, members) {
  return `${JSON.stringify({ op, ...members }, (_, value) => (value instanceof RegExp ? `${value}` : value))}\n`;
}

/**
 * For a caller that can't wait for a promise, such as a module that is being loaded. It starts a recorder of its own.
 * @template {"variables" | "judge"} Op
 * @param {Op} op
 * @param {object} members
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {Partial<Answers[Op]> & { error?: string }}
 */
function askAndWait(op, members, env = environment()) {
  const input = requestLine(op, members);
  const { stdout } = spawnSync(process.execPath, WORDS, { env, input, windowsHide: true });
  return JSON.parse(stdout?.length ? String(stdout) : '{"error":"the recorder gave no answer"}');
}

module.exports = { askAndWait, environment, failure, Recorder, RUNNER_PID };
