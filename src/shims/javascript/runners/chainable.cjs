/** @import { Callable } from "./types.d.ts" */

/**
 * @typedef {object} Step
 * @property {string} name Of a member that was read, as `skip` is in `test.skip`.
 * @property {unknown[]} [args] If it was called too, as `each` is in `test.each(rows)`.
 * @property {Callable} [call] Calls it again.
 *
 * @typedef {(call: Callable, args: unknown[], steps: readonly Step[]) => unknown} Around
 */

/**
 * A runner's `test` function with all its modifiers, whichever those are. Every call along the chain passes `around`.
 * @template {object} Test
 * @param {Test} test
 * @param {Around} around
 * @param {(name: string) => boolean} [isLeftOut] Such a modifier is accepted, and has no effect.
 * @returns {Test}
 */
function chainable(test, around, isLeftOut = () => false) {
  /** @type {(value: unknown, owner: unknown, steps: readonly Step[]) => unknown} */
  const wrap = (value, owner, steps) => {
    if (typeof value !== "function") return value;
    // It stands on a function of its own, since a Proxy may not give anything else for its target's read-only members.
    return new Proxy(() => {}, {
      has: (_, name) => name in value,
      get(_, name, self) {
        if (typeof name === "symbol" || name in Function.prototype) return Reflect.get(value, name);
        if (isLeftOut(name)) return name.endsWith("If") ? () => self : self;
        return wrap(Reflect.get(value, name), value, [...steps, { name }]);
      },
      apply(_, _receiver, args) {
        const last = steps.at(-1);
        /** @type {Callable} */
        const call = (...given) => Reflect.apply(value, owner, given);
        const result = around(call, args, steps);
        return wrap(result, undefined, last && !last.args ? [...steps.slice(0, -1), { ...last, args, call }] : steps);
      },
    });
  };
  return /** @type {Test} */ (wrap(test, undefined, []));
}

/**
 * @param {readonly unknown[]} args Of a test's declaration.
 * @returns {unknown} Its `instance` option.
 */
function instanceOption(args) {
  return Object(args.find((arg) => typeof arg === "object" && arg !== null)).instance;
}

module.exports = { chainable, instanceOption };
