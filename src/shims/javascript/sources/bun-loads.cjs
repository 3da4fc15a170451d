const { readFileSync } = require("node:fs");
const { dirname, isAbsolute } = require("node:path");

/** @type {(path: string) => string} */
const withoutQuery = (path) => path.replace(/\?[^/]*$/, "");

/**
 * A plugin that answers nothing leaves each file to the program's own plugins and to Bun.
 * @param {(path: string) => void} report
 * @returns {void}
 */
function watchBunLoads(report) {
  report(Bun.main);
  Bun.plugin({
    name: "codeinstances",
    setup(build) {
      // Bun 1.5 is the first that we know to take no answer from `onLoad`.
      if (Bun.semver.order(Bun.version, "1.5.0") < 0) build.onResolve({ filter: /./ }, importFollower(report));
      else build.onLoad({ filter: /./ }, ({ path }) => report(withoutQuery(path)));
    },
  });
}

/**
 * `onResolve` is told only of names with an extension, so the text of each file is searched for its other imports.
 * @param {(path: string) => void} report
 * @returns {(asked: { path: string, importer: string }) => void}
 */
function importFollower(report) {
  /** @type {Set<string>} */
  const followed = new Set();
  let isFollowing = false;
  /** @type {(name: string, importer: string) => void} */
  const follow = (name, importer) => {
    // Resolving a package that isn't there would make Bun install it.
    if (!/^(?:\.{0,2}\/|file:|[@~#]\/)/.test(name)) return;
    try {
      const file = withoutQuery(Bun.resolveSync(name, dirname(importer)));
      if (!isAbsolute(file) || followed.has(file) || file.includes("/node_modules/")) return;
      followed.add(file);
      report(file);
      const loader = /\.[cm]?([jt]sx?)$/.exec(file)?.[1];
      if (!loader) return;
      const text = readFileSync(file, "utf8").replace(/^#!.*/, "");
      for (const { path } of new Bun.Transpiler({ loader }).scanImports(text)) follow(path, file);
    } catch {
      // If the program does load this file, Bun fails in the same way and tells it.
    }
  };
  return ({ path, importer }) => {
    // Resolving a name asks this plugin again.
    if (isFollowing) return;
    isFollowing = true;
    follow(path, importer);
    isFollowing = false;
  };
}

module.exports = { watchBunLoads };
