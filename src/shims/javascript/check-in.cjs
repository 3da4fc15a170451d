/** @import { Shim } from "./types.d.ts" */
const { appendFileSync } = require("node:fs");
const { mayWrite } = require("./run-files.cjs");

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
      if (mayWrite(path)) appendFileSync(path, text);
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
