/** @import { Shim } from "../types.d.ts" */

/**
 * Starts the stand-in in the place of each command that --tool names. The hooks sit as close to the system as each
 * runtime allows, so that the runtime's own code reads the arguments and words the errors.
 * @param {Shim} shim
 * @returns {void}
 */
function keepCommands(shim) {
  if (shim.runtime === "node") require("./node-commands.cjs").keepNodeCommands(shim);
  else if (shim.runtime === "deno") require("./deno-commands.cjs").keepDenoCommands(shim);
  else {
    require("./bun-commands.cjs").keepBunCommands(shim);
    require("./bun-shell.cjs").keepShellCommands(shim);
  }
  if (shim.runtime !== "deno") require("./execve.cjs").keepExecve(shim);
  if (shim.settings.sources) require("./report-writes.cjs").reportWrites(shim);
}

module.exports = { keepCommands };
