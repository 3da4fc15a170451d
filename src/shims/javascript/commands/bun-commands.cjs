/** @import { Shim, Variables } from "../types.d.ts" */
/** @import { Launch } from "./types.d.ts" */
const { isOptions } = require("../rewrite-arguments.cjs");
const { hook } = require("../hook.cjs");

/** @type {(words: string[], options: object) => { stdout: unknown, exitCode: number | null, signalCode?: string }} */
const spawnSync = Reflect.get(Bun, "spawnSync");

/** @type {(launch: Launch) => string} */
function run({ words, env, cwd }) {
  return String(spawnSync(words, { env, cwd, stdio: ["ignore", "pipe", "ignore"] }).stdout);
}

/**
 * Bun's `child_process` ends in these two functions as well.
 * @param {Shim} shim
 * @returns {void}
 */
function keepBunCommands(shim) {
  for (const name of ["spawn", "spawnSync"]) hook(Bun, name, (call, args) => spawn(shim, call, args));
  hook(Bun, "which", (call, args) => {
    const [name] = args;
    if (typeof name !== "string") return call();
    return require("./searches.cjs").searchFor(shim, name, () => /** @type {string | null} */ (call()));
  });
}

/** @type {(shim: Shim, call: (args?: unknown[]) => unknown, given: unknown[]) => unknown} */
function spawn(shim, call, given) {
  const [first, second] = given;
  const options = isOptions(first) ? first : isOptions(second) ? second : {};
  const words = isOptions(first) ? first.cmd : first;
  if (!Array.isArray(words) || words.length === 0) return call();
  const { replacementFor, streamsOf } = require("./stand-in.cjs");
  const [program = "", ...rest] = words.map(String);
  const cwd = options.cwd ? String(options.cwd) : undefined;
  const command = {
    program,
    args: [String(options.argv0 || program), ...rest],
    env: /** @type {Variables} */ (options.env ?? process.env),
    cwd,
    defaultPath: process.env.PATH ?? "",
    ...streamsOf(options.stdio ?? [options.stdin]),
  };
  const { launch, fault } = replacementFor(shim, command, run) ?? {};
  if (launch) return call([{ ...options, cmd: launch.words, argv0: undefined, env: launch.env, cwd: launch.cwd }]);
  if (!fault) return call();
  const { decoyFor, failing } = require("./decoy.cjs");
  const decoy = decoyFor(shim, fault, program, cwd);
  return failing(() => call([{ ...options, cmd: [decoy.program, ...rest], cwd: decoy.cwd }]), decoy.restore);
}

module.exports = { keepBunCommands };
