/** @import { Shim } from "../types.d.ts" */
/** @import { Scopes } from "./types.d.ts" */
/** @import { Packages } from "./packages.cjs" */
const { hook } = require("../hook.cjs");

const { setImmediate } = globalThis;

/**
 * Gives a scope the exceptions that nothing caught, and those that a framework turned into a response.
 * @param {Shim} shim
 * @param {Scopes} scopes
 * @param {Packages} packages
 * @returns {void}
 */
function watchErrors({ runtime }, scopes, packages) {
  /** @type {(error: unknown) => void} */
  const onUncaught = (error) => (scopes.escaping ?? scopes.current).scope?.fail(error);
  /** @type {(error: unknown) => void} */
  const onRejected = (error) => scopes.current.scope?.fail(error);
  if (runtime === "node") {
    // A listener for rejections would keep them from ending the process.
    hook(process, "emit", (call, [event, error]) => {
      if (event === "uncaughtExceptionMonitor") onUncaught(error);
      else if (event === "unhandledRejection") onRejected(error);
      return call();
    });
  } else if (runtime === "deno") {
    globalThis.addEventListener("error", ({ error }) => onUncaught(error));
    globalThis.addEventListener("unhandledrejection", ({ reason }) => onRejected(reason));
  } else {
    process.on("uncaughtExceptionMonitor", onUncaught);
    watchBunRejections(onRejected);
  }

  /** @type {(error: unknown) => void} */
  const onHandled = (error) => {
    const { scope } = scopes.current;
    if (scope) scope.handled = [error];
  };
  // Hono and Koa have no hook for their errors, but print them. So do most handlers that programs write themselves.
  hook(console, "error", (call, args) => {
    const error = args.find((value) => value instanceof Error);
    if (error) onHandled(error);
    return call();
  });
  // Express 5, then Express 4. An error passes here on its way to the program's own handler, which may print nothing.
  packages.whenLoaded(["router/lib/layer.js", "express/lib/router/layer.js"], ({ prototype }) => {
    for (const name of ["handleError", "handle_error"]) {
      hook(Object(prototype), name, (call, [error]) => {
        onHandled(error);
        return call();
      });
    }
  });
}

/**
 * Only a listener hears of a rejection in Bun. If the program has none, the rejection is made again without ours.
 * @param {(error: unknown) => void} onRejected
 * @returns {void}
 */
function watchBunRejections(onRejected) {
  /** @type {(reason: unknown) => void} */
  const listener = (reason) => {
    onRejected(reason);
    if (process.listenerCount("unhandledRejection") > 1) return;
    process.off("unhandledRejection", listener);
    void Promise.reject(reason);
    setImmediate(() => process.prependListener("unhandledRejection", listener));
  };
  process.on("unhandledRejection", listener);
}

module.exports = { watchErrors };
