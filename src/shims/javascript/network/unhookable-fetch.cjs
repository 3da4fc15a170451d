// `Bun.fetch` is read-only, and Bun's stand-ins for three packages call it. With a `proxy` option it goes round us, and no hook can
// see that. So where such a call would be live, the code that Bun loads is read for the two.
/** @import { Shim } from "../types.d.ts" */
const { readFileSync } = require("node:fs");
const { dirname } = require("node:path");
const { watchBunLoads } = require("../sources/bun-loads.cjs");

const NAMED_FETCH = String.raw`\{[^{}]*\bfetch\b[^{}]*\}`;
const REACHES_FETCH = new RegExp(
  [
    String.raw`(?:\bBun|\bbun|["']bun["']\)+)\s*(?:\??\.\s*fetch\b|\[["']fetch["']\])`,
    String.raw`(?:\bfrom\s*["']bun["']|=\s*(?:globalThis\.)?Bun\b(?!\s*\.)|=[^=;\n]{0,20}\(["']bun["']\))(?<=${NAMED_FETCH}[^{}]{1,60})`,
    `["'](?:node-fetch|isomorphic-fetch|@vercel/fetch)["']`,
  ].join("|"),
);
const NAMES_PROXY = /\bproxy\b/;
const SHIM_FOLDER = dirname(__dirname);
const SOURCE_FILE = /\.[cm]?[jt]sx?$|\/[^./]+$/;

/**
 * @param {Shim} shim
 * @returns {void}
 */
function watchUnhookableFetch({ warn }) {
  let [reachesFetch, namesProxy] = [false, false];
  /** @type {(code: string, isPackage: boolean) => void} */
  const read = (code, isPackage) => {
    const reaches = REACHES_FETCH.test(code);
    reachesFetch ||= reaches;
    // The options may come from another file of the program's, but many packages speak of a proxy for reasons of their own.
    namesProxy ||= (reaches || !isPackage) && NAMES_PROXY.test(code);
    if (!reachesFetch || !namesProxy) return;
    warn(
      "watch `Bun.fetch` or Bun's `node-fetch`",
      "the code names a `proxy`, and without the gate any such call with one is live; use the global `fetch` to be told for sure",
    );
  };
  // Code that is given with `-e`.
  read(process.execArgv.join("\n"), false);
  watchBunLoads((path) => {
    if ((reachesFetch && namesProxy) || !SOURCE_FILE.test(path) || path.startsWith(`${SHIM_FOLDER}/`)) return;
    try {
      read(readFileSync(path, "latin1"), path.includes("/node_modules/"));
    } catch {
      // It is no file, as with a plugin's own module, or Bun will fail to read it too.
    }
  });
}

module.exports = { watchUnhookableFetch };
