// Node's own module hooks would show in the program's stack traces, and on Node 20 they move loading to another thread.
// So loads are seen from the side, by traps that have returned before anything is loaded.
/** @import { Shim } from "../types.d.ts" */
const { fileURLToPath } = require("node:url");
const { callSites } = require("../call-sites.cjs");

const LOADER = "node:internal/modules/esm/load";
const RESOLVER = "node:internal/modules/esm/resolve";
const CODE = /\.[cm]?[jt]sx?(?:[?#]|$)/;
/** From the check of a URL, through `fs`, to the loader. */
const DEPTH = 12;

/**
 * @param {Shim} shim
 * @param {(pathOrUrl: string) => void} report
 * @returns {void}
 */
function watchNodeLoads({ warn }, report) {
  watchRequires(report);
  if (!watchImports(report)) warn("see which files are imported", "this version of Node reads them in a new way");
}

/**
 * A module is put in `require.cache` before it is compiled, and setting a member that the cache lacks reaches its prototype.
 * @param {(path: string) => void} report
 * @returns {void}
 */
function watchRequires(report) {
  /** @type {ProxyHandler<object>} */
  const watcher = {
    set(target, key, value, receiver) {
      if (typeof key === "string") report(key);
      return Reflect.set(target, key, value, receiver);
    },
  };
  Reflect.setPrototypeOf(require.cache, new Proxy(Object.create(null), watcher));
}

/**
 * The loader of ES modules names each file by a URL. To tell that from an old `url.parse` result, Node reads its `auth`,
 * which a URL lacks, so that read reaches the prototypes too.
 * @param {(url: string) => void} report
 * @returns {boolean} False if this version of Node doesn't work that way.
 */
function watchImports(report) {
  let isWorking = false;
  /** @type {(url: unknown) => void} */
  const onCheck = (url) => {
    if (!(url instanceof URL) || url.protocol !== "file:") return;
    isWorking = true;
    const { href } = url;
    if (href.includes("/node_modules/")) return;
    const callers = callSites(DEPTH, onCheck).map((site) => site.getFileName());
    // A hook of the program's may read the file in the loader's place, and then only the resolver meets it.
    if (callers.includes(LOADER) || (CODE.test(href) && callers.includes(RESOLVER))) report(href);
  };
  /** @type {ProxyHandler<object>} */
  const watcher = {
    get(target, key, receiver) {
      try {
        if (key === "auth") onCheck(receiver);
      } catch {
        // The receiver only inherits from a URL, or the program has frozen `Error`.
      }
      return Reflect.get(target, key, receiver);
    },
  };
  const above = Object.create(Reflect.getPrototypeOf(URL.prototype));
  if (Reflect.setPrototypeOf(URL.prototype, new Proxy(above, watcher))) fileURLToPath(new URL("file:///C:/"));
  return isWorking;
}

module.exports = { watchNodeLoads };
