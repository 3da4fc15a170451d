/** @import { Shim } from "../types.d.ts" */
/** @import { SpawnOptions } from "./types.d.ts" */
const { hook } = require("../hook.cjs");

const NO_PROGRAM = "/dev/null";

/**
 * All of `child_process` ends in two native functions, and makes its errors from the options that it gave them.
 * @param {Shim} shim
 * @returns {void}
 */
function keepNodeCommands(shim) {
  shim.whenLoaded(["child_process"], "keep commands", () => {
    const { ChildProcess } = require("node:child_process");
    const isRecording = () => shim.settings.mode === "record";
    const { errnoOf, standInOptions } = require("./spawn-options.cjs");
    /** @type {import("../types.d.ts").Around<object>} */
    const spawnHandle = (spawn, given) => {
      // Node 20 passes the options as one object, and Node 26 one by one.
      const [file, args, cwd, envPairs, stdio, ...rest] = given;
      const isSpread = typeof file === "string";
      const asked = /** @type {SpawnOptions} */ (isSpread ? { file, args, cwd, envPairs, stdio } : file);
      const { options, fault } = standInOptions(shim, asked);
      /** @type {(one: SpawnOptions) => unknown} */
      const start = (one) => spawn(isSpread ? [one.file, one.args, one.cwd, one.envPairs, stdio, ...rest] : [one]);
      if (!fault || isRecording()) return start(options ?? asked);
      // Node expects the pipes that even a failed start leaves.
      start({ ...asked, file: NO_PROGRAM });
      return errnoOf(fault);
    };
    hook(ChildProcess.prototype, "spawn", (call, _, child) => {
      hook(Object(Reflect.get(child, "_handle")), "spawn", spawnHandle);
      return call();
    });
    hook(synchronousBinding(), "spawn", (call, /** @type {[SpawnOptions]} */ [asked]) => {
      const { options = asked, fault } = standInOptions(shim, asked);
      return fault && !isRecording()
        ? { error: errnoOf(fault), status: null, signal: null, output: null, pid: 0 }
        : call([options]);
    });
  });
}

/** @returns {object} */
function synchronousBinding() {
  // With --pending-deprecation, asking for it would print a warning that the program didn't cause.
  const own = Object.getOwnPropertyDescriptor(process, "noDeprecation");
  if (!own?.value) process.noDeprecation = true;
  try {
    return Reflect.get(process, "binding")("spawn_sync");
  } finally {
    if (own) Object.defineProperty(process, "noDeprecation", own);
    else Reflect.deleteProperty(process, "noDeprecation");
  }
}

module.exports = { keepNodeCommands, synchronousBinding };
