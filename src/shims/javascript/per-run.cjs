/** @import { Settings } from "./types.d.ts" */

/**
 * For what the shim remembers of one run. Under a test runner a process has many, each with settings of its own.
 * @template T
 * @param {() => T} make
 * @returns {(settings: Settings) => T}
 */
function perRun(make) {
  /** @type {WeakMap<Settings, T>} */
  const made = new WeakMap();
  return (settings) => {
    const value = made.get(settings) ?? make();
    made.set(settings, value);
    return value;
  };
}

module.exports = { perRun };
