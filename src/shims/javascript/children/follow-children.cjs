/** @import { Shim } from "../types.d.ts" */
const { isOptions, rewriteArguments } = require("../rewrite-arguments.cjs");
const { childEnvironment } = require("./child-environment.cjs");
const { fromEnvPairs, toEnvPairs } = require("./env-pairs.cjs");

/**
 * Gives the run's variables to every process and thread that the program starts, whatever environment it chooses.
 * @param {Shim} shim
 * @returns {void}
 */
function followChildren(shim) {
  /** @type {(args: unknown[]) => unknown[]} For `(command, arguments?, options?)`, and Bun's `(options)`. */
  const withEnvironment = (args) => {
    const found = args.findIndex(isOptions);
    const index = found >= 0 ? found : Array.isArray(args[1]) ? 2 : 1;
    const options = args[index] ?? {};
    if (!isOptions(options)) return args;
    const env = childEnvironment(shim, options.env, [...args, options.cmd]);
    return Object.assign([...args], { [index]: { ...options, env } });
  };
  shim.whenLoaded(["child_process"], "follow child processes", () => {
    const childProcess = require("node:child_process");
    for (const name of ["spawnSync", "execSync", "execFileSync"]) {
      rewriteArguments(shim, childProcess, name, withEnvironment);
    }
    // Every asynchronous way to start a process ends here.
    rewriteArguments(shim, childProcess.ChildProcess.prototype, "spawn", ([options]) => {
      if (!isOptions(options) || !Array.isArray(options.envPairs)) return [options];
      const env = childEnvironment(shim, fromEnvPairs(options.envPairs), [options.args]);
      return [Object.assign(options, { envPairs: toEnvPairs(env) })];
    });
  });
  rewriteArguments(shim, process, "execve", ([file, args = [], env]) => [
    file,
    args,
    childEnvironment(shim, env, [args]),
  ]);

  /** @type {(args: unknown[]) => unknown[]} */
  const forWorker = (args) => {
    const [source, options = {}] = args;
    if (!isOptions(options)) return args;
    if (shim.runtime === "deno")
      shim.warn("follow a worker", "Deno preloads nothing there, so only fetch and WebSocket are caught");
    const env = workerEnvironment(shim, options.env);
    // Bun doesn't apply BUN_OPTIONS to a worker.
    const preload = shim.runtime === "bun" && {
      preload: [require.resolve("../preload.cjs"), options.preload ?? []].flat(),
    };
    return [source, { ...options, env, ...preload }];
  };
  shim.whenLoaded(["worker_threads"], "follow workers", () =>
    rewriteArguments(shim, require("node:worker_threads"), "Worker", forWorker),
  );

  if (shim.runtime === "bun") {
    rewriteArguments(shim, globalThis, "Worker", forWorker);
    for (const name of ["spawn", "spawnSync"]) rewriteArguments(shim, Bun, name, withEnvironment);
    for (const shell of [Bun.$, Bun.$.Shell.prototype, Bun.$.ShellPromise.prototype]) {
      // The other two set the variables of lines to come.
      const isCommand = shell === Bun.$.ShellPromise.prototype;
      rewriteArguments(shim, shell, "env", ([env]) => [env && childEnvironment(shim, env, [], isCommand)]);
    }
  } else if (shim.runtime === "deno") {
    for (const name of ["Command", "spawn", "spawnAndWait", "spawnAndWaitSync"]) {
      rewriteArguments(shim, Deno, name, (args) => withDenoEnvironment(shim, args));
    }
  }
}

/**
 * @param {Shim} shim
 * @param {unknown} given
 * @returns {unknown}
 */
function workerEnvironment(shim, given) {
  // Under a test runner, the process has no variables that a worker could take the shim and our authority from.
  if (shim.isIdle) {
    if (typeof given === "symbol") shim.warn("follow a worker", "it can't share the environment of a marked test");
    return { ...childEnvironment(shim, isOptions(given) ? given : undefined, []), CODEINSTANCES_TRUST_LATE: "1" };
  }
  if (isOptions(given)) return childEnvironment(shim, given, []);
  const parent = shim.nameChild?.();
  if (!parent) return given;
  // The worker copies it from here. Given an environment of its own, Node would reject some NODE_OPTIONS.
  process.env.CODEINSTANCES_PARENT = parent;
  return shim.runtime === "bun" ? (given ?? childEnvironment(shim, undefined, [])) : given;
}

/**
 * Deno adds `env` to the parent's environment unless it is told `clearEnv`.
 * @param {Shim} shim
 * @param {unknown[]} args
 * @returns {unknown[]}
 */
function withDenoEnvironment(shim, args) {
  const index = Array.isArray(args[1]) ? 2 : 1;
  const options = args[index] ?? {};
  if (!isOptions(options)) return args;
  const given = Object.assign({}, options.clearEnv ? {} : process.env, options.env);
  const env = childEnvironment(shim, given, [...args, options.args]);
  return Object.assign([...args], { [index]: { ...options, env, clearEnv: true } });
}

module.exports = { followChildren };
