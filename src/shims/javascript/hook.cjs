/** @import { Around } from "./types.d.ts" */

/**
 * Puts `around` in the place of a function, which keeps its name and members. Does nothing if `owner` lacks it.
 * Unlike `rewriteArguments`, it lets a failure through, because going ahead might run a kept command for real.
 * @template [Receiver=object]
 * @template [Args=unknown[]]
 * @param {object} owner
 * @param {string | symbol} name
 * @param {Around<Receiver, Args>} around
 * @returns {void}
 */
function hook(owner, name, around) {
  const own = Object.getOwnPropertyDescriptor(owner, name);
  const native = Reflect.get(owner, name);
  if (typeof native !== "function") return;
  const value = new Proxy(native, {
    apply(_, receiver, args) {
      // An inherited method is looked up each time, since the program may replace it further up.
      const callee = own ? native : Reflect.get(Object.getPrototypeOf(owner), name);
      return around((given = args) => Reflect.apply(callee, receiver, given), /** @type {Args} */ (args), receiver);
    },
  });
  Object.defineProperty(owner, name, own ? { value, writable: true } : { value, writable: true, configurable: true });
}

/**
 * Has an object give other values for some members, without listing them among its keys.
 * @param {object} target
 * @param {object} members
 * @returns {void}
 */
function overlay(target, members) {
  for (const [name, value] of Object.entries(members)) {
    Reflect.defineProperty(target, name, { value, writable: true, configurable: true });
  }
}

module.exports = { hook, overlay };
