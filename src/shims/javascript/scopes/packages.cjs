/** @import { Shim } from "../types.d.ts" */

/** @typedef {(exports: Record<string, unknown>) => void} Adapt */
/**
 * @typedef {object} Packages
 * @property {(files: string[], adapt: Adapt) => void} whenLoaded `files` are paths from `node_modules` on.
 * @property {() => void} search
 * @property {() => void} searchNowAndThen For callers that may come thousands of times a second.
 */

/** A search that can be skipped is skipped for this many times as long as the last one took. */
const REST_FACTOR = 200;
/** Taken before the clocks are hooked. */
const now = performance.now.bind(performance);

/**
 * Hooks files of CommonJS packages. The runtimes share no hook for loading one, but all list it in `require.cache`.
 * So that is searched when it matters: as a scope begins or a connection is made.
 * @param {Shim} shim
 * @returns {Packages}
 */
function watchPackages({ warn }) {
  /** @type {Map<string, Adapt[]>} */
  const wanted = new Map();
  /** @type {Set<string>} */
  const seen = new Set();
  let restUntil = 0;
  /** @type {Packages} */
  const packages = {
    searchNowAndThen() {
      const [began, known] = [now(), seen.size];
      if (began < restUntil) return;
      packages.search();
      if (seen.size === known) restUntil = began + (now() - began) * REST_FACTOR;
    },
    whenLoaded(files, adapt) {
      for (const file of files) wanted.set(file, [...(wanted.get(file) ?? []), adapt]);
    },
    search() {
      const paths = Object.keys(require.cache);
      if (paths.length === seen.size) return;
      for (const path of paths.filter((one) => !seen.has(one))) {
        // Deno's own cache of packages has a folder for the version, and no `node_modules`.
        const file = path.replaceAll("\\", "/").replace(/^.*\/node_modules\/|^.*\/npm\/[^/]+\/(.+?)\/\d[^/]*/, "$1");
        const adapters = wanted.get(file);
        const module = adapters && require.cache[path];
        if (module?.loaded === false) continue;
        seen.add(path);
        try {
          if (module) for (const adapt of adapters) adapt(module.exports);
        } catch (error) {
          warn(`follow requests through ${file}`, error);
        }
      }
    },
  };
  return packages;
}

module.exports = { watchPackages };
