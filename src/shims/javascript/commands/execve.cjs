/** @import { Shim, Variables } from "../types.d.ts" */
const { hook } = require("../hook.cjs");

/**
 * `process.execve` aborts where a program can't be started, so there is no error to give again.
 * @param {Shim} shim
 * @returns {void}
 */
function keepExecve(shim) {
  hook(process, "execve", (call, /** @type {[unknown, string[]?, Variables?]} */ given) => {
    const [program, args = [], env = process.env] = given;
    if (typeof program !== "string" || !Array.isArray(args)) return call();
    const command = { program, args, env, cwd: undefined, defaultPath: "", inheritsInput: true, descriptors: [] };
    const { launch } = require("./stand-in.cjs").replacementFor(shim, command, () => "") ?? {};
    return launch ? call([launch.words[0], launch.words, launch.env]) : call();
  });
}

module.exports = { keepExecve };
