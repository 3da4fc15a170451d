/**
 * Puts `around` in the place of a function, which keeps its name and members. Does nothing if the runtime lacks it.
 * Unlike `rewriteArguments`, it lets a failure through, because going ahead would run a kept command for real.
 * @template {unknown[]} Args
 * @param {object} owner
 * @param {string} name
 * @param {(call: (...args: unknown[]) => unknown, args: Args, receiver: object) => unknown} around
 * @returns {void}
 */
function intercept(owner, name, around) {
  const native = Reflect.get(owner, name);
  if (typeof native !== "function") return;
  const value = new Proxy(native, {
    apply: (_, receiver, args) =>
      around((...given) => Reflect.apply(native, receiver, given), /** @type {Args} */ (args), receiver),
  });
  Object.defineProperty(owner, name, { value, writable: true });
}

module.exports = { intercept };
