// What the three runners' adapters share: a marked test's start and end.
/** @import { Shim } from "../types.d.ts" */
/** @import { MarkedTest, Outcome, Outside, TestRun } from "./types.d.ts" */
const { relative } = require("node:path");
const { isMainThread } = require("node:worker_threads");
const { failure, Recorder, RUNNER_PID } = require("./recorder.cjs");
const { closeTestsConnections, emptyPools } = require("./connections.cjs");
const { watchNativeConnections } = require("./native-connections.cjs");
const { judgeStrayCalls, noteMarkedFile, recordedFiles } = require("./stray-calls.cjs");
const { temporaryFolders } = require("./temporary-folders.cjs");
const { TestShim } = require("./test-shim.cjs");
const { running, startedBy } = require("./whose-work.cjs");

/** The whole runner is being recorded or replayed by the command line. A marked test is then a part of that run. */
const IS_INSIDE_RUN = Symbol.for("codeinstances.shim") in globalThis;

/**
 * @typedef {object} BegunTest
 * @property {<T>(work: () => T) => T} within Runs the test's code, so that what it leaves running can be told.
 * @property {(outcome: Outcome) => Promise<{ error?: Error, notes: string[] }>} end With an `error`, the test must fail.
 */

class MarkedTests {
  #shim;
  /** @type {{ recorder: InstanceType<typeof Recorder>, opened: Promise<{ settings: string }> } | undefined} */
  #link;

  /**
   * @param {() => Outside | undefined} outside Says what is running between marked tests, unless it is an unmarked one.
   * @param {Shim["isClockFaked"]} [isClockFaked]
   */
  constructor(outside, isClockFaked) {
    this.#shim = new TestShim(isClockFaked);
    judgeStrayCalls(outside, (work) => this.#shim.whileIdle(work));
  }

  /**
   * Call as a test is declared, so that the recorder starts while the runner is still collecting.
   * @param {string} file
   * @returns {{ recorder: InstanceType<typeof Recorder>, opened: Promise<{ settings: string }> }}
   */
  prepare(file) {
    noteMarkedFile(file);
    if (this.#link) return this.#link;
    const recorder = startedBy.run(undefined, () => new Recorder());
    // Servers of that process count as the test's own. A thread shares its process with the runner and with other tests.
    const opened = recorder.ask("open", { pid: isMainThread ? process.pid : recorder.pid, runner: RUNNER_PID });
    // A failure is reported by the first test to begin.
    opened.catch(() => {});
    this.#link = { recorder, opened };
    return this.#link;
  }

  /**
   * @param {MarkedTest} test
   * @returns {Promise<BegunTest>}
   */
  async begin({ file, name, options = {}, command }) {
    const [defect] = this.#shim.defects;
    if (defect) throw failure(defect);
    if (typeof options !== "object" || options === null || Array.isArray(options))
      throw failure('the option "instance" must be an object, such as { ignore: ["request_id"] }');
    const { recorder, opened } = this.prepare(file);
    const { settings: settingsPath } = await opened;
    emptyPools();
    const recordWith = `CODEINSTANCES_MODE=record ${command.map(asShellWord).join(" ")}`;
    const env = Object.fromEntries(Object.entries(process.env).filter(([, value]) => typeof value === "string"));
    const state = { env, directory: process.cwd(), folders: temporaryFolders() };
    const begun = await recorder.ask("begin", { file, name, options, recordWith, ...state });
    // Again, for connections that have become idle meanwhile. Pools have by now heard of those that were closed before.
    emptyPools();
    /** @type {TestRun} */
    const test = { file, name, options, mode: begun.settings.mode, isOver: false, faults: new Set(), notes: new Set() };
    const nativePeers = watchNativeConnections(begun.settings.proxy.port);
    if (test.mode === "record") recordedFiles.add(file);
    running.test = test;
    const switchOff = this.#shim.switchOn(settingsPath, begun);
    return {
      within: (work) => startedBy.run(test, work),
      async end(outcome) {
        closeTestsConnections();
        switchOff();
        test.isOver = true;
        running.test = undefined;
        try {
          for (const to of new Set(nativePeers())) {
            const { note } = await recorder.ask("judge", { to, kind: "stream", runner: RUNNER_PID, file, options });
            if (note) test.faults.add(`the test connected to ${to} without the recorder, so that went live`);
          }
          // Bun's `fetch` has no way to close its idle connections, and the recorder would wait for them.
          if (typeof Bun !== "undefined") await recorder.ask("drop");
          const ended = await recorder.ask("end", { outcome: test.faults.size > 0 ? "failed" : outcome });
          const reasons = [...test.faults, ended.failure ?? []].flat();
          const notes = [...test.notes, ...ended.notes].map((note) => `codeinstances: ${note}`);
          return reasons.length > 0 ? { error: failure(reasons.join("\n")), notes } : { notes };
        } catch (error) {
          return { error: /** @type {Error} */ (error), notes: [] };
        }
      },
    };
  }

  /**
   * @param {string} file
   * @param {readonly string[]} names Of all its marked tests, whether or not they ran.
   * @returns {Promise<string | undefined>} What to print, if it has files that no test uses.
   */
  async unusedFiles(file, names) {
    // A recorder that has failed has failed the tests too.
    const { unused = [] } = await this.prepare(file)
      .recorder.ask("unused", { tests: [{ file, names }] })
      .catch(() => ({ unused: [] }));
    const lines = unused.map((path) => `\n  ${relative(process.cwd(), path)}`);
    return lines.length > 0
      ? `codeinstances: no test uses these files, so they can be deleted:${lines.join("")}`
      : undefined;
  }
}

/** @type {(word: string) => string} */
const asShellWord = (word) => (/^[\w./@=:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @type {(text: string) => string} For a runner's name filter, which is a regular expression. */
const asPattern = (text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");

/** @type {(file: string) => string} */
const asArgument = (file) => relative(process.cwd(), file);

/**
 * @param {readonly string[]} names In the order of their declaration.
 * @returns {string[]} The same, with a number after each repeat.
 */
function numbered(names) {
  const taken = new Set(names);
  const seen = new Set();
  return names.map((name) => {
    if (seen.size < seen.add(name).size) return name;
    let number = 2;
    while (taken.has(`${name} (${number})`)) number++;
    taken.add(`${name} (${number})`);
    return `${name} (${number})`;
  });
}

module.exports = { asArgument, asPattern, IS_INSIDE_RUN, MarkedTests, numbered };
