const { dirname } = require("node:path");

/**
 * A plugin that answers nothing leaves each file to the program's own plugins and to Bun.
 * @param {(path: string) => void} report
 * @returns {void}
 */
function watchBunLoads(report) {
  report(Bun.main);
  let isResolving = false;
  /** @type {(asked: { path: string, importer: string }) => void} */
  const onResolve = ({ path, importer }) => {
    if (isResolving) return;
    isResolving = true;
    try {
      report(Bun.resolveSync(path, dirname(importer)));
    } catch {
      // Bun fails in the same way next, and tells the program.
    } finally {
      isResolving = false;
    }
  };
  Bun.plugin({
    name: "codeinstances",
    setup(build) {
      // Earlier versions take a missing answer from `onLoad` for an error. Their `onResolve` isn't told of bare names.
      if (Bun.semver.order(Bun.version, "1.5.0") < 0) return build.onResolve({ filter: /./ }, onResolve);
      build.onLoad({ filter: /./ }, ({ path }) => report(path.replace(/\?[^/]*$/, "")));
    },
  });
}

module.exports = { watchBunLoads };
