// `Bun.fetch` is read-only, and Bun's stand-ins for three packages call it. With a `proxy` option it goes round us, and no hook can
// see that. So a replay without the gate reads the code that Bun loads, and warns if that may use this `fetch` with a `proxy`.
/** @import { Shim } from "../types.d.ts" */
const { readFileSync } = require("node:fs");
const { dirname } = require("node:path");
const { runInNewContext } = require("node:vm");
const { watchBunLoads } = require("../sources/bun-loads.cjs");

/** @type {RegExpConstructor} A match with the program's own would overwrite its `RegExp.$1`. */
const Pattern = runInNewContext("RegExp");

const NAMES_IT = new Pattern(String.raw`\bBun\??\.fetch\b|["'](?:node-fetch|isomorphic-fetch|@vercel/fetch)["']`);
const NAMES_BUN = new Pattern(String.raw`\bBun\b|["']bun["']`);
/** As in `(Bun as any).fetch`, `runtime["fetch"]`, `const { fetch } =` and `import { fetch } from`. */
const TAKES_A_FETCH = new Pattern(String.raw`\.\s*fetch\b|\[["']fetch["']\]|\bfetch\b[\w\s,:]{0,500}\}\s*(?:=|from\b)`);
/** As in `{ proxy: url }`, `{ proxy }` and `options.proxy = url`. */
const SETS_A_PROXY = new Pattern(String.raw`[{,]\s*proxy\s*[,}]|\bproxy["']?\s*:|\.proxy\s*[?|]*=(?!=)`);
const SOURCE_FILE = new Pattern(String.raw`\.[cm]?[jt]sx?$|/[^./]+$`);
const SHIM_FOLDER = dirname(__dirname);

/**
 * @param {Shim} shim
 * @returns {void}
 */
function watchUnhookableFetch({ warn }) {
  let [reachesFetch, setsProxy] = [false, false];
  /** @type {(code: string, isOwn: boolean) => void} Many packages speak of Bun, a fetch or a proxy, so less counts in them. */
  const read = (code, isOwn) => {
    const reaches = NAMES_IT.test(code) || (isOwn && NAMES_BUN.test(code) && TAKES_A_FETCH.test(code));
    reachesFetch ||= reaches;
    setsProxy ||= (isOwn || reaches) && SETS_A_PROXY.test(code);
    if (!reachesFetch || !setsProxy) return;
    warn(
      "watch `Bun.fetch` or Bun's `node-fetch`",
      "the code may give it a `proxy`, and without the gate such a call is live",
    );
  };
  // Code that is given with `-e`.
  read(process.execArgv.join("\n"), true);
  watchBunLoads((path) => {
    if ((reachesFetch && setsProxy) || !SOURCE_FILE.test(path) || path.startsWith(`${SHIM_FOLDER}/`)) return;
    try {
      read(readFileSync(path, "latin1"), !path.includes("/node_modules/"));
    } catch {
      // It is no file, as with a plugin's own module, or Bun will fail to read it too.
    }
  });
}

module.exports = { watchUnhookableFetch };
