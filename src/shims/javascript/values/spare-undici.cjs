const { isCalledFrom } = require("../call-sites.cjs");

const UNDICI = /^node:internal\/deps\/undici\/|[/\\]node_modules[/\\]undici[/\\]/;

/**
 * Node's `fetch` times each call several times over. Those reads are never kept, but only a look at the stack tells
 * them from the program's. So the look is taken once, as undici imports `performance`, and it gets the real clock.
 * @param {() => number} now
 * @returns {void}
 */
function spareUndici(now) {
  const hooks = require("node:perf_hooks");
  const { performance } = hooks;
  const real = new Proxy(performance, {
    get(_, name) {
      if (name === "now") return now;
      const member = Reflect.get(performance, name);
      return typeof member === "function" ? member.bind(performance) : member;
    },
  });
  /** @type {() => object} */
  const get = () => (isCalledFrom(UNDICI, get) ? real : performance);
  Object.defineProperty(hooks, "performance", {
    get,
    set: (value) => Object.defineProperty(hooks, "performance", { value, writable: true }),
  });
}

module.exports = { spareUndici };
