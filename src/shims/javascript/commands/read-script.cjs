const { readFileSync, statSync } = require("node:fs");

/** A larger file is more likely a program with a script at its head, such as an installer. */
const MOST_BYTES = 256 * 1024;

/**
 * The text of a shell's script. Undefined for any other file, and where there is none.
 * @param {string} path
 * @returns {string | undefined}
 */
function readScript(path) {
  try {
    const found = statSync(path);
    const text = found.isFile() && found.size <= MOST_BYTES ? readFileSync(path, "utf8") : "\0";
    const isOfOtherLanguage = text.startsWith("#!") && !/^#![^\n]*[/ ][abdkmz]*sh\b/.test(text);
    return text.includes("\0") || isOfOtherLanguage ? undefined : text;
  } catch {
    return undefined;
  }
}

module.exports = { readScript };
