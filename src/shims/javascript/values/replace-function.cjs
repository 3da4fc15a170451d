/**
 * Replaces a method, which keeps its name and members. Does nothing if the runtime lacks it.
 * @param {object} owner
 * @param {string} name
 * @param {(args: unknown[], callNative: (args: unknown[]) => unknown) => unknown} call
 * @returns {void}
 */
function replaceFunction(owner, name, call) {
  const native = Reflect.get(owner, name);
  if (typeof native !== "function") return;
  const replacement = new Proxy(native, {
    apply: (_, receiver, args) => call(args, (given) => Reflect.apply(native, receiver, given)),
  });
  Reflect.set(owner, name, replacement);
}

module.exports = { replaceFunction };
