/** @typedef {(specifier: string, context: { conditions?: string[] }) => { url: string }} Resolve */

const HOOKED = /^(?:node:)?(crypto|process)$/;

/**
 * Deno's `syncBuiltinESMExports` does nothing, so `import { randomUUID }` is led to a module with the hooked functions.
 * @returns {void}
 */
function redirectImports() {
  Reflect.get(
    require("node:module"),
    "registerHooks",
  )?.({
    /** @type {(specifier: string, context: { conditions?: string[], parentURL?: string }, next: Resolve) => object} */
    resolve(specifier, context, next) {
      const name = HOOKED.exec(specifier)?.[1];
      if (!name || context.conditions?.includes("require") || context.parentURL?.startsWith("data:")) {
        return next(specifier, context);
      }
      const members = name === "process" ? "hrtime" : "randomUUID,randomBytes,randomInt,randomFillSync,getRandomValues";
      const source = `import all from "node:${name}";export*from "node:${name}";export default all;export const{${members}}=all`;
      return { url: `data:text/javascript,${encodeURIComponent(source)}`, shortCircuit: true };
    },
  });
}

module.exports = { redirectImports };
