/** @import { Shim } from "../types.d.ts" */
const { PROXY_SETTING } = require("../children/child-environment.cjs");
const { withHidden } = require("../network/hide-proxy-variables.cjs");

/** Bun's native clients and its shell read this object, whatever `process.env` has been replaced by. */
const real = process.env;

/**
 * Gives the process the variables of a marked test.
 * @param {Shim} shim
 * @param {Readonly<Record<string, string | null>>} fromRecorder
 * @returns {() => void} Puts back what it changed.
 */
function enterEnvironment({ runtime, settings: { set, prepend, proxied } }, fromRecorder) {
  const ours = Object.keys(set).filter((name) => PROXY_SETTING.test(name));
  /** @type {Record<string, string | null | undefined>} */
  const changes = { ...fromRecorder };
  // Bun's `fetch` would go round the proxy for a host in NO_PROXY.
  for (const name of ["no_proxy", "NO_PROXY", ...Object.keys(real)]) if (PROXY_SETTING.test(name)) changes[name] = null;
  if (proxied) for (const name of ours) changes[name] = set[name];
  if (runtime === "bun") {
    // A `fetch` that was taken before we were loaded follows these too.
    Object.assign(changes, set);
    for (const [name, { value, separator }] of Object.entries(prepend))
      changes[name] = real[name] ? value + separator + real[name] : value;
  }
  const shown = process.env;
  // Tests replace `process.env` with a copy, too.
  const undo = [...new Set([real, shown])].map((env) => change(env, changes));
  const hiding = runtime === "bun" && !proxied ? withHidden(shown, ours) : shown;
  process.env = hiding;
  return () => {
    if (process.env === hiding) process.env = shown;
    for (const one of undo.reverse()) one();
  };
}

/**
 * @param {NodeJS.ProcessEnv} env
 * @param {Record<string, string | null | undefined>} changes
 * @returns {() => void} Undoes them.
 */
function change(env, changes) {
  const before = Object.fromEntries(Object.keys(changes).map((name) => [name, env[name]]));
  /** @type {(values: typeof changes) => void} */
  const apply = (values) => {
    for (const [name, value] of Object.entries(values)) {
      if (typeof value === "string") env[name] = value;
      else delete env[name];
    }
  };
  apply(changes);
  return () => apply(before);
}

module.exports = { enterEnvironment };
