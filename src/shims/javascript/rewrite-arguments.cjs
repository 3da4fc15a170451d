/** @import { Shim } from "./types.d.ts" */

/**
 * Changes the arguments of a function or class, which keeps its name and members. Does nothing if the runtime lacks it.
 * If `rewrite` throws or the shim is idle, the call goes ahead as the program made it.
 * @param {Pick<Shim, "warn" | "isIdle">} shim
 * @param {object} owner
 * @param {string} name
 * @param {(args: unknown[], receiver: unknown) => unknown[]} rewrite
 * @returns {void}
 */
function rewriteArguments({ warn, isIdle }, owner, name, rewrite) {
  const native = Reflect.get(owner, name);
  if (typeof native !== "function") return;
  /** @type {(args: unknown[], receiver?: unknown) => unknown[]} */
  const rewritten = (args, receiver) => {
    try {
      return isIdle?.() ? args : rewrite(args, receiver);
    } catch (error) {
      warn(`prepare a call of ${name}`, error);
      return args;
    }
  };
  /** @type {unknown} */
  const value = new Proxy(native, {
    apply: (_, receiver, args) => Reflect.apply(native, receiver, rewritten(args, receiver)),
    construct: (_, args, target) => Reflect.construct(native, rewritten(args), target === value ? native : target),
  });
  Object.defineProperty(owner, name, { value, writable: true });
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
function isOptions(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

module.exports = { isOptions, rewriteArguments };
