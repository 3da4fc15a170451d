/** @typedef {(specifier: string, context: { conditions?: string[] }) => { url: string }} Resolve */

/** @type {Map<string, string>} By module. */
const HOOKED = new Map([
  ["crypto", "randomUUID,randomBytes,randomInt,randomFillSync,getRandomValues"],
  ["process", "hrtime"],
  ["fs", "mkdtemp,mkdtempSync,mkdtempDisposableSync"],
  ["fs/promises", "mkdtemp,mkdtempDisposable"],
]);
let isRedirecting = false;

/**
 * Deno's `syncBuiltinESMExports` does nothing, so `import { randomUUID }` is led to a module with the hooked functions.
 * @param {Record<string, string[]>} [more] By module, other functions that have been hooked.
 * @returns {void}
 */
function redirectImports(more = {}) {
  for (const [name, members] of Object.entries(more))
    HOOKED.set(name, [HOOKED.get(name) ?? [], ...members].flat().join());
  if (isRedirecting) return;
  isRedirecting = true;
  Reflect.get(
    require("node:module"),
    "registerHooks",
  )?.({
    /** @type {(specifier: string, context: { conditions?: string[], parentURL?: string }, next: Resolve) => object} */
    resolve(specifier, context, next) {
      // An import map can give a bare name such as "fs" to another module, so only the result tells what is meant.
      const resolved = next(specifier, context);
      const name = /^node:(.*)/.exec(resolved.url)?.[1] ?? "";
      const members = HOOKED.get(name);
      if (!members || context.conditions?.includes("require") || context.parentURL?.startsWith("data:"))
        return resolved;
      const source = `import all from "node:${name}";export*from "node:${name}";export default all;export const{${members}}=all`;
      return { url: `data:text/javascript,${encodeURIComponent(source)}`, shortCircuit: true };
    },
  });
}

module.exports = { redirectImports };
