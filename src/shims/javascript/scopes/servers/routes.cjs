/** @import { Scopes } from "../types.d.ts" */
/** @import { Packages } from "../packages.cjs" */
const { hook } = require("../../hook.cjs");

const SHORTEST_TOKEN = 12;

/**
 * Express's name for a part of the path may show that part to be a credential.
 * @param {Scopes} scopes
 * @param {Packages} packages
 * @returns {void}
 */
function watchRoutes(scopes, packages) {
  packages.whenLoaded(["router/lib/layer.js", "express/lib/router/layer.js"], ({ prototype }) =>
    hook(Object(prototype), "match", (call, _, layer) => {
      const [match, { scope }] = [call(), scopes.current];
      // Earlier releases answer `true`, and leave the parameters on the layer.
      const long = Object.entries(Object(match === true ? layer : match).params ?? {}).filter(
        ([, value]) => typeof value === "string" && value.length >= SHORTEST_TOKEN,
      );
      if (scope && long.length > 0) scopes.journal.add(scope.id, "route", { parameters: Object.fromEntries(long) });
      return match;
    }),
  );
}

module.exports = { watchRoutes };
