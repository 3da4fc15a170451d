// A loop that one request happens to start, such as a queue's, runs in that request's context for ever. What it does for
// others can't be told from the request's own later work, so a scope that shows the signs of one owns nothing more.
/** @import { Scope, Scopes } from "./types.d.ts" */
const { hook } = require("../hook.cjs");

const { setTimeout } = globalThis;
/** A scope that sets timers of more lengths than this is drawing them at random. */
const MOST_DELAYS = 8;

/**
 * The first sign: after its end, a scope wakes again from a wait as long as an earlier one.
 * @param {Scopes} scopes
 * @returns {void}
 */
function watchRepeatedWaits(scopes) {
  /** @type {WeakMap<Scope, Set<unknown>>} */
  const delays = new WeakMap();
  /** @type {(delay: unknown) => Scope | undefined} The scope, if this wait is a repeat. */
  function repeating(delay) {
    const { scope } = scopes.current;
    if (!scope) return undefined;
    const known = delays.get(scope) ?? new Set();
    if (known.has(delay) || known.size >= MOST_DELAYS) return scope;
    delays.set(scope, known.add(delay));
    return undefined;
  }
  for (const owner of [globalThis, require("node:timers")]) {
    hook(owner, "setTimeout", (call, [callback, delay, ...rest]) => {
      const scope = repeating(delay);
      if (!scope || typeof callback !== "function") return call();
      // A timer that only guards a call is cleared, and so never counts.
      const waking = new Proxy(callback, {
        apply(_, timer, args) {
          scope.suspectSharing();
          return Reflect.apply(callback, timer, args);
        },
      });
      return call([waking, delay, ...rest]);
    });
  }
  const promises = require("node:timers/promises");
  hook(promises, "setTimeout", (call, [delay, , options]) => {
    const scope = repeating(delay);
    if (scope) setTimeout(() => Object(options).signal?.aborted || scope.suspectSharing(), Number(delay)).unref();
    return call();
  });
  hook(promises, "setInterval", (call) => {
    const [{ scope }, ticks] = [scopes.current, Object(call())];
    if (!scope) return ticks;
    hook(ticks, "next", (next) => /** @type {Promise<unknown>} */ (next()).finally(() => scope.suspectSharing()));
    return ticks;
  });
}

/** Returning an object from a constructor lets a subclass put a private member on it, which the program can't see. */
class Given {
  /** @param {object} target */
  constructor(target) {
    // biome-ignore lint/correctness/noConstructorReturn: see above
    return target;
  }
}

class Awaited extends Given {
  #scope;

  /**
   * @param {object} promise
   * @param {Scope} scope
   */
  constructor(promise, scope) {
    super(promise);
    this.#scope = scope;
  }

  /** @type {(promise: object) => Scope | undefined} */
  static scopeOf = (promise) => (#scope in promise ? promise.#scope : undefined);
}

/**
 * The second sign: after its end, a scope is woken by another, as a loop is that waits for its queue. Bun has no hooks for this.
 * @param {Scopes} scopes
 * @returns {void}
 */
function watchWakers(scopes) {
  require("node:v8").promiseHooks.createHook({
    init(promise, parent) {
      // One with a parent comes from `then` or `await`, and only the runtime settles those.
      const scope = parent === undefined && scopes.current.scope;
      if (scope) new Awaited(promise, scope);
    },
    settled(promise) {
      const waiter = Awaited.scopeOf(promise);
      if (!waiter?.hasEnded) return;
      // A socket's events have a loan for their context, and an answer that comes on a shared one is no sign.
      const waker = scopes.current;
      if (waker !== waiter && waker === waker.scope) waiter.suspectSharing();
    },
  });
}

module.exports = { watchRepeatedWaits, watchWakers };
