// These let the processes of a run agree on who was first.
const { closeSync, existsSync, openSync } = require("node:fs");

/**
 * @param {string} folder
 * @param {string} name
 * @returns {boolean} False if it has been claimed before.
 */
function claim(folder, name) {
  try {
    closeSync(openSync(`${folder}/claims/${name}`, "wx"));
    return true;
  } catch (error) {
    // Any other error means that the run is over, and nobody is left to compete with.
    return /** @type {NodeJS.ErrnoException} */ (error).code !== "EEXIST";
  }
}

/**
 * @param {string} folder
 * @param {string} name
 * @returns {boolean}
 */
function isClaimed(folder, name) {
  return existsSync(`${folder}/claims/${name}`);
}

module.exports = { claim, isClaimed };
