// What NODE_OPTIONS and BUN_OPTIONS load. It stays outside the run's folder, so a process that outlives the run starts.
const LOADED = Symbol.for("codeinstances.shim");

/** @returns {boolean} Asked first, since Deno would prompt the user for whatever is used without permission. */
function isPermitted() {
  if (typeof Deno === "undefined") return true;
  return ["read", "env"].every((name) => Deno.permissions.querySync({ name }).state === "granted");
}

try {
  // A run inside a run may name two copies of this file.
  if (!(LOADED in globalThis) && isPermitted() && process.env.CODEINSTANCES_SETTINGS) {
    Object.defineProperty(globalThis, LOADED, { value: true });
    require("./install.cjs").install(process.env.CODEINSTANCES_SETTINGS);
  }
} catch {
  // The run is over, or its files are out of reach. The recorder warns of a shim that never checked in.
}
