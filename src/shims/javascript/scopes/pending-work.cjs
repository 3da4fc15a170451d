/** @import { Shim } from "../types.d.ts" */
/** @import { Around, Callable, Scopes } from "./types.d.ts" */
const { hook } = require("../hook.cjs");
const { Loan } = require("./loan.cjs");

/** Taken before the clocks are hooked. */
const now = performance.now.bind(performance);

/**
 * Keeps a scope open while a timer or a child process that it started is pending. The recorder sees pending calls itself.
 * @param {Shim} shim
 * @param {Scopes} scopes
 * @returns {void}
 */
function watchPendingWork(shim, scopes) {
  /** @type {(isPending: () => boolean) => void} */
  const waitFor = (isPending) => {
    const context = scopes.current;
    // What is on loan, such as a pool's timer for an idle socket, holds nothing up.
    if (context === context.scope) context.scope.waitFor(isPending);
  };
  /** @type {(args: unknown[]) => unknown[]} Deno reports a timer's exception in no context. */
  const traceable = (args) =>
    shim.runtime === "deno" && typeof args[0] === "function"
      ? [scopes.bind(/** @type {Callable} */ (args[0])), ...args.slice(1)]
      : args;
  /** @type {Around<object>} */
  const once = (call, args) => {
    if (!scopes.current.scope) return call();
    const timer = Object(call(traceable(args)));
    waitFor(() => timer._destroyed === false && timer.hasRef());
    return timer;
  };
  /** @type {Around<object>} An interval that outlives its request is there for all of them. */
  const repeating = (call, args) =>
    scopes.current.scope ? scopes.within(new Loan(scopes.current), () => call(traceable(args))) : call();
  for (const owner of [globalThis, require("node:timers")]) {
    for (const name of ["setTimeout", "setImmediate"]) hook(owner, name, once);
    hook(owner, "setInterval", repeating);
  }
  hook(require("node:timers/promises"), "setTimeout", (call, [delay, , options]) => {
    const { ref, signal } = Object(options);
    const due = now() + Number(delay);
    if (ref !== false) waitFor(() => now() < due && !signal?.aborted);
    return call();
  });

  /** @type {Around<object>} */
  const spawning = (call, _, receiver) => {
    const result = call();
    const child = Object("exitCode" in Object(receiver) ? receiver : result);
    waitFor(() => child.exitCode === null && child.signalCode === null);
    return result;
  };
  shim.whenLoaded(["child_process"], "wait for a request's child processes", () =>
    hook(require("node:child_process").ChildProcess.prototype, "spawn", spawning),
  );
  if (shim.runtime === "bun") {
    hook(Bun, "spawn", spawning);
    watchBunShell(scopes);
  }
  if (shim.runtime !== "deno") return;
  /** @type {(exit: Promise<unknown>) => Promise<unknown>} */
  const waitUntil = (exit) => {
    let isRunning = true;
    waitFor(() => isRunning);
    return exit.finally(() => {
      isRunning = false;
    });
  };
  const { prototype } = Reflect.get(Deno, "Command");
  hook(prototype, "output", (call) => waitUntil(/** @type {Promise<unknown>} */ (call())));
  hook(prototype, "spawn", (call) => {
    const child = Object(call());
    waitUntil(child.status).catch(() => {});
    return child;
  });
}

/**
 * A line of Bun's shell gets its scope along with its variables, so it must be given some.
 * @param {Scopes} scopes
 * @returns {void}
 */
function watchBunShell(scopes) {
  const { prototype } = Bun.$.ShellPromise;
  /** @type {WeakSet<object>} */
  const prepared = new WeakSet();
  hook(prototype, "env", (call, _, line) => {
    prepared.add(line);
    return call();
  });
  for (const name of ["run", "then"]) {
    hook(prototype, name, (call, _, line) => {
      if (scopes.current.scope && !prepared.has(line)) Object(line).env(process.env);
      prepared.add(line);
      return call();
    });
  }
}

module.exports = { watchPendingWork };
