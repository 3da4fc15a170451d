// The shim in a test runner's process. That process started without our variables and also runs unmarked tests, so the
// hooks go in as the plugin is imported, and are idle until a marked test begins.
/** @import { Settings, Shim } from "../types.d.ts" */
/** @import { KeptValues } from "../values/types.d.ts" */
/** @import { Answers } from "./types.d.ts" */
const { closeSync, openSync, writeSync } = require("node:fs");
const { childEnvironment } = require("../children/child-environment.cjs");
const { fromEnvPairs, toEnvPairs } = require("../children/env-pairs.cjs");
const { followChildren } = require("../children/follow-children.cjs");
const { reportVariables, watchVariables } = require("../children/report-variables.cjs");
const { hook } = require("../hook.cjs");
const { keepCommands } = require("../commands/keep-commands.cjs");
const { synchronousBinding } = require("../commands/node-commands.cjs");
const { catchConnections } = require("../network/catch-connections.cjs");
const { trustAuthority } = require("../network/trust-authority.cjs");
const { trustLate } = require("../network/trust-late.cjs");
const { rewriteArguments } = require("../rewrite-arguments.cjs");
const { hookValues } = require("../values/keep-values.cjs");
const { valuesOf } = require("../values/values-of.cjs");
const { watchBuiltins } = require("../when-loaded.cjs");
const { watchConnections } = require("./connections.cjs");
const { watchDatagrams } = require("./datagrams.cjs");
const { watchTemporaryFolders } = require("./temporary-folders.cjs");
const { enterEnvironment } = require("./test-environment.cjs");
const { lateCall, refuse, running, startedBy } = require("./whose-work.cjs");

/** @type {Settings} */
const IDLE = {
  version: 1,
  mode: "record",
  folder: "",
  proxy: { host: "", port: 0, authorization: "" },
  certificate: "",
  proxied: false,
  set: {},
  defaults: {},
  prepend: {},
};
/** The id under which a test's own values are logged. */
const VALUES_ID = "scope";

class TestShim {
  /** @type {{ -readonly [Name in keyof Shim]: Shim[Name] }} */
  #shim;
  /** @type {KeptValues | undefined} */
  #values;
  /** @type {() => void} */
  #trust;
  /** @type {string[]} Hooks that couldn't be put in. Calls could escape, so no marked test may run. */
  defects = [];

  /** @param {Shim["isClockFaked"]} [isClockFaked] */
  constructor(isClockFaked) {
    const runtime = typeof Bun === "undefined" ? "node" : "bun";
    /** @type {Shim["warn"]} */
    const warn = (action, error) => {
      const text = `could not ${action}: ${error instanceof Error ? error.message : error}`;
      if (running.test) refuse(text);
      else this.defects.push(text);
    };
    const isIdle = () => shim.settings === IDLE;
    const whenLoaded = watchBuiltins(runtime, warn);
    /** @type {Shim} */
    const shim = {
      settings: IDLE,
      settingsPath: "",
      runtime,
      warn,
      whenLoaded,
      isIdle,
      hasEnded: isIdle,
      isClockFaked,
    };
    this.#shim = shim;
    // The order is that of install.cjs, with our guards around it.
    for (const part of [keepCommands, followChildren, guardChildren, watchVariables, catchConnections]) part(shim);
    for (const part of [trustAuthority, watchConnections, watchDatagrams]) part(shim);
    if (runtime === "bun") {
      require("../network/route-bun.cjs").routeBun(shim);
      require("./bun-clients.cjs").guardBunClients(shim);
    }
    // What an earlier test left running mustn't use up this one's values.
    hookValues(shim, () => (this.#values && !startedBy.getStore()?.isOver ? this.#values : undefined));
    watchTemporaryFolders(shim);
    this.#trust = trustLate(shim);
    // A Proxy can't be cloned, and `process.env` is one at times.
    rewriteArguments({ warn }, globalThis, "structuredClone", (args) =>
      args.map((arg) => (arg === process.env ? { ...process.env } : arg)),
    );
    require("node:module").syncBuiltinESMExports();
  }

  /**
   * @param {string} settingsPath
   * @param {Answers["begin"]} begun
   * @returns {() => void} Makes the shim idle again.
   */
  switchOn(settingsPath, { settings, env }) {
    const shim = Object.assign(this.#shim, { settings, settingsPath });
    this.#trust();
    const leaveEnvironment = enterEnvironment(shim, env);
    const closeValues = this.#openValues();
    return () => {
      reportVariables(settings, process.env);
      closeValues();
      leaveEnvironment();
      shim.settings = IDLE;
    };
  }

  /**
   * @template T
   * @param {() => T} work Our own, which is no part of the running test.
   * @returns {T}
   */
  whileIdle(work) {
    const { settings } = this.#shim;
    this.#shim.settings = IDLE;
    try {
      return startedBy.run(undefined, work);
    } finally {
      this.#shim.settings = settings;
    }
  }

  /** @returns {() => void} Writes out and ends the values. */
  #openValues() {
    const { values: settings, mode, folder } = this.#shim.settings;
    if (!settings) return () => {};
    const log = openSync(settings.log, "a");
    let isOpen = true;
    /** @type {(line: object) => void} */
    const append = (line) => void (isOpen && writeSync(log, `${JSON.stringify(line)}\n`));
    if (mode !== "replay") append({ process: VALUES_ID, language: "javascript-scope", parent: "", name: "" });
    const recordedId = settings.recorded ? VALUES_ID : undefined;
    const values = valuesOf(this.#shim, { id: VALUES_ID, recordedId, mode, folder, settings, append });
    this.#values = values;
    return () => {
      values.flush();
      this.#values = undefined;
      isOpen = false;
      closeSync(log);
    };
  }
}

/**
 * @param {Shim} shim
 * @returns {void}
 */
function guardChildren(shim) {
  /** @type {(call: () => unknown) => unknown} */
  const unlessLate = (call) => {
    const refusal = lateCall();
    if (refusal) throw refusal;
    return call();
  };
  if (shim.runtime === "bun") {
    for (const name of ["spawn", "spawnSync"]) hook(Bun, name, unlessLate);
    return;
  }
  hook(require("node:child_process").ChildProcess.prototype, "spawn", unlessLate);
  // A module that was loaded before us may hold `execSync` as it was. That still ends here.
  rewriteArguments(shim, synchronousBinding(), "spawn", ([options]) => {
    const { envPairs = [], args } = /** @type {{ envPairs?: string[], args: string[] }} */ (options);
    const given = fromEnvPairs(envPairs);
    if (given.CODEINSTANCES_SETTINGS !== undefined) return [options];
    return [{ ...Object(options), envPairs: toEnvPairs(childEnvironment(shim, given, [args])) }];
  });
  hook(synchronousBinding(), "spawn", unlessLate);
}

module.exports = { TestShim };
