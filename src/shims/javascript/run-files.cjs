// A shim tells the recorder most things by adding to a file in the run's folder.
// These are taken as the shim loads, before its own hooks and the program's mocks replace them.
const { closeSync, constants, openSync, writeSync } = require("node:fs");

/**
 * Asked first, since Deno would prompt the user for a file that the program has no permission to write.
 * @param {string} path
 * @returns {boolean}
 */
function mayWrite(path) {
  return typeof Deno === "undefined" || Deno.permissions.querySync({ name: "write", path }).state === "granted";
}

/**
 * Never creates the file: once the recorder is gone, nobody would remove it.
 * @param {string} path
 * @param {string} text
 * @returns {void}
 */
function appendToExisting(path, text) {
  const file = openSync(path, constants.O_WRONLY | constants.O_APPEND);
  try {
    writeSync(file, text);
  } finally {
    closeSync(file);
  }
}

/**
 * @param {string} path
 * @param {string} text
 * @returns {void}
 */
function appendIfPossible(path, text) {
  try {
    if (mayWrite(path)) appendToExisting(path, text);
  } catch {
    // The run is over, or this process may not write there. Neither is the program's concern.
  }
}

module.exports = { appendIfPossible, appendToExisting, mayWrite };
