/** @import { Shim } from "../types.d.ts" */
const { rewriteArguments } = require("../rewrite-arguments.cjs");

/**
 * A library that saw our proxy variables, as axios would, takes another path and reports other errors than without us.
 * @param {Shim} shim
 * @returns {void}
 */
function hideProxyVariables(shim) {
  const real = process.env;
  const ours = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"].filter(
    (name) => real[name] === shim.settings.set[name],
  );
  if (shim.runtime === "node") {
    for (const name of ours) delete real[name];
    return;
  }
  for (const name of ["no_proxy", "NO_PROXY"]) delete real[name];
  const shown = withHidden(real, ours);
  process.env = shown;
  rewriteArguments(shim, globalThis, "structuredClone", (args) =>
    args.map((arg) => (arg === shown ? { ...shown } : arg)),
  );
}

/**
 * Bun's and Deno's own fetch needs the variables, so they stay, out of sight and out of the program's reach.
 * @param {NodeJS.ProcessEnv} real
 * @param {readonly string[]} ours
 * @returns {NodeJS.ProcessEnv}
 */
function withHidden(real, ours) {
  const values = new Map(ours.map((name) => [name, /** @type {string | undefined} */ (undefined)]));
  /** @type {(name: string | symbol) => boolean} */
  const isHeld = (name) => typeof name === "string" && (values.has(name) || /^no_proxy$/i.test(name));
  /** @type {(name: string | symbol) => string | undefined} */
  const read = (name) => (isHeld(name) ? values.get(String(name)) : Reflect.get(real, name));
  return new Proxy(real, {
    get: (_, name) => read(name),
    has: (_, name) => read(name) !== undefined,
    set: (_, name, value) =>
      isHeld(name) ? Boolean(values.set(String(name), String(value))) : Reflect.set(real, name, value),
    deleteProperty: (_, name) =>
      isHeld(name) ? Boolean(values.set(String(name), undefined)) : Reflect.deleteProperty(real, name),
    ownKeys: () => Reflect.ownKeys(real).filter((name) => !isHeld(name)),
  });
}

module.exports = { hideProxyVariables, withHidden };
