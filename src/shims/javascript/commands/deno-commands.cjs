/** @import { Shim, Variables } from "../types.d.ts" */
/** @import { Launch } from "./types.d.ts" */
const { isOptions } = require("../rewrite-arguments.cjs");
const { hook } = require("../hook.cjs");

/** @typedef {Record<string, unknown>} Options */
/** @typedef {(program: unknown, options: Options) => unknown} Start */

/** @type {new (program: unknown, options: Options) => Record<string, () => unknown>} */
const Command = Reflect.get(Deno, "Command");
const { output, outputSync, spawn } = Command.prototype;

/** @type {(launch: Launch) => string} */
function run({ words: [file, ...args], env, cwd }) {
  const { stdout } = outputSync.call(new Command(file, { args, env, cwd, clearEnv: true }));
  return new TextDecoder().decode(stdout);
}

/**
 * A `Deno.Command` starts nothing until one of its methods is called, and may be used many times.
 * @param {Shim} shim
 * @returns {void}
 */
function keepDenoCommands(shim) {
  /** @type {WeakMap<object, unknown[]>} */
  const made = new WeakMap();
  /** @type {unknown} */
  const value = new Proxy(Command, {
    construct(_, args, target) {
      const command = Reflect.construct(Command, args, target === value ? Command : target);
      made.set(command, args);
      return command;
    },
  });
  Object.defineProperty(Deno, "Command", { value, writable: true });
  for (const [name, method] of Object.entries({ output, outputSync, spawn })) {
    hook(Command.prototype, name, (call, _, command) => {
      const [program, options = {}] = made.get(command) ?? [];
      if (program === undefined || !isOptions(options)) return call();
      /** @type {Start} */
      const start = (file, changed) => method.call(new Command(file, changed));
      return startCommand(shim, program, options, name === "spawn", start);
    });
  }
  for (const name of ["spawn", "spawnAndWait", "spawnAndWaitSync"]) {
    hook(Deno, name, (call, given) => {
      const [program, second, third] = given;
      const options = (Array.isArray(second) ? third : second) ?? {};
      if (!isOptions(options) || (Array.isArray(second) && options.args !== undefined)) return call();
      return startCommand(
        shim,
        program,
        Array.isArray(second) ? { ...options, args: second } : options,
        name === "spawn",
        (file, changed) => call([file, changed]),
      );
    });
  }
  hook(Deno, "run", (call, given) => {
    const [options] = given;
    if (!isOptions(options) || !Array.isArray(options.cmd)) return call();
    const [program, ...args] = options.cmd;
    /** @type {Start} */
    const start = (file, changed) => call([{ ...changed, cmd: [file, ...Object(changed.args)] }]);
    return startCommand(shim, program, { ...options, args }, true, start);
  });
  shim.whenLoaded(["child_process"], "keep commands", () => require("./deno-child-process.cjs").keepChildren(shim));
}

/** @type {(shim: Shim, file: unknown, options: Options, inheritsByDefault: boolean, start: Start) => unknown} */
function startCommand(shim, file, options, inheritsByDefault, start) {
  const { replacementFor } = require("./stand-in.cjs");
  const [program, cwd] = [pathOf(file), options.cwd ? pathOf(options.cwd) : undefined];
  const command = {
    program,
    args: [program, ...Array.from(Object(options.args ?? []), String)],
    env: /** @type {Variables} */ (
      options.clearEnv ? (options.env ?? {}) : Object.assign({}, process.env, options.env)
    ),
    cwd,
    defaultPath: process.env.PATH ?? "",
    inheritsInput: options.stdin === "inherit" || (options.stdin === undefined && inheritsByDefault),
    descriptors: [],
  };
  const { launch, fault } = replacementFor(shim, command, run) ?? {};
  if (launch) {
    const [standIn, ...args] = launch.words;
    return start(standIn, { ...options, args, env: launch.env, cwd: launch.cwd, clearEnv: true });
  }
  if (!fault) return start(file, options);
  const { decoyFor, failing } = require("./decoy.cjs");
  const decoy = decoyFor(shim, fault, program, cwd);
  return failing(() => start(decoy.program, { ...options, cwd: decoy.cwd }), decoy.restore);
}

/** @type {(path: unknown) => string} */
function pathOf(path) {
  return path instanceof URL ? require("node:url").fileURLToPath(path) : String(path);
}

module.exports = { keepDenoCommands };
