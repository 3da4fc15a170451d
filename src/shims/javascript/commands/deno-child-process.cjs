/** @import { Shim } from "../types.d.ts" */
/** @import { SpawnOptions } from "./types.d.ts" */
const { ChildProcess } = require("node:child_process");
const { errorMonitor } = require("node:events");
const { hook } = require("../hook.cjs");

/** A name that TypeScript doesn't look for. Deno lets a program load this part of its own. */
const INTERNAL = "internal/child_process";

/**
 * Deno's `child_process` doesn't use `Deno.Command`, and names in its errors whatever it was given to start.
 * @param {Shim} shim
 * @returns {void}
 */
function keepChildren(shim) {
  hook(ChildProcess.prototype, "spawn", (call, /** @type {[SpawnOptions]} */ [asked], child) => {
    const changed = typeof asked?.file === "string" && changedOptions(shim, asked);
    if (!changed) return call([asked]);
    Reflect.get(child, "once").call(child, errorMonitor, (/** @type {unknown} */ error) =>
      restore(error, changed, asked),
    );
    const result = call([changed]);
    Object.assign(child, { spawnfile: asked.file, spawnargs: [asked.file, ...(asked.args ?? []).slice(1)] });
    return result;
  });
  hook(require(INTERNAL), "spawnSync", (call, /** @type {[SpawnOptions]} */ [asked]) => {
    // This one adds `env` to the parent's environment, which would load the shim into the stand-in.
    const env = { ...process.env, ...require("./chosen-environment.cjs").takeChosen(asked.env ?? {}) };
    const changed = changedOptions(shim, { ...asked, envPairs: Object.entries(env).map((pair) => pair.join("=")) });
    const unwired = { NODE_OPTIONS: "", BUN_OPTIONS: "", CODEINSTANCES_SETTINGS: "" };
    const isStandIn = changed && changed.env !== asked.env;
    const result = call([isStandIn ? { ...changed, env: { ...unwired, ...changed.env } } : (changed ?? asked)]);
    if (changed) restore(Object(result).error, changed, asked);
    return result;
  });
}

/** @type {(shim: Shim, asked: SpawnOptions) => SpawnOptions | undefined} */
function changedOptions(shim, asked) {
  const { options, fault } = require("./spawn-options.cjs").standInOptions(shim, asDenoRunsIt(asked));
  if (!fault) return options;
  const { program, cwd } = require("./decoy.cjs").decoyFor(shim, fault, asked.file, asked.cwd);
  return { ...asked, file: program, cwd };
}

/** @type {(asked: SpawnOptions) => SpawnOptions} Here Deno stands for Node, and runs a script with every permission. */
function asDenoRunsIt(asked) {
  const [name = "", script = "", ...rest] = asked.args ?? [];
  const isScript = asked.file === process.execPath && /^[^-].*\.[cm]?[jt]sx?$/.test(script);
  return isScript ? { ...asked, args: [name, "run", "-A", script, ...rest] } : asked;
}

/** @type {(error: unknown, changed: SpawnOptions, asked: SpawnOptions) => void} */
function restore(error, changed, { file, args = [] }) {
  if (!(error instanceof Error) || !("spawnargs" in error)) return;
  require("./decoy.cjs").renamed(error, changed.file, file);
  error.spawnargs = args.slice(1);
}

module.exports = { keepChildren };
