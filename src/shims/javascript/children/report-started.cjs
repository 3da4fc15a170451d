/** @import { Shim, Variables } from "../types.d.ts" */
const { appendFileSync } = require("node:fs");
const { mayWrite } = require("../run-files.cjs");

const MOST_CHARACTERS = 200;

/**
 * On replay, tells the recorder of a command that runs for real, so that it can suggest --tool.
 * @param {Shim["settings"]} settings
 * @param {readonly unknown[]} given The arguments of the call that starts it.
 * @param {Variables} env
 * @returns {void}
 */
function reportStarted({ started = "" }, given, env) {
  const strings = given.flat().filter((word) => typeof word === "string");
  const [first] = strings;
  // The workers of `cluster` have this variable.
  if (first === undefined || env.NODE_UNIQUE_ID) return;
  const words = /\s/.test(first) ? ["/bin/sh", "-c", strings.join(" ")] : strings;
  if (!mayWrite(started)) return;
  try {
    const line = JSON.stringify(words.map((word) => word.slice(0, MOST_CHARACTERS)));
    appendFileSync(started, `${line}\n`);
  } catch {
    // The run is over, or this process may not write there. Neither is the program's concern.
  }
}

module.exports = { reportStarted };
