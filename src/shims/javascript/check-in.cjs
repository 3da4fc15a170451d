/** @import { Shim } from "./types.d.ts" */
const { appendFileSync } = require("node:fs");

/**
 * Tells the recorder that this process has its shim.
 * @param {string} folder
 * @returns {Shim["warn"]}
 */
function checkIn(folder) {
  const path = `${folder}/shims/javascript-${process.pid}`;
  /** @type {(text: string) => void} */
  const append = (text) => {
    try {
      if (typeof Deno !== "undefined" && Deno.permissions.querySync({ name: "write", path }).state !== "granted")
        return;
      appendFileSync(path, text);
    } catch {
      // There is nowhere else to say it.
    }
  };
  append("");
  return (action, error) => {
    const cause = (error instanceof Error ? error.message : String(error)).replace(/\s+/g, " ");
    append(`JavaScript could not ${action}: ${cause}\n`);
  };
}

module.exports = { checkIn };
