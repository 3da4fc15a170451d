/** @import { Scopes } from "../types.d.ts" */
/** @import { Packages } from "../packages.cjs" */
/** @import { Connections } from "./follow-connections.cjs" */
const { hook } = require("../../hook.cjs");

/**
 * Both clients queue commands, and write those of many callers together. So a command's owner is noted as the command is
 * made, and passed on as it is encoded.
 * @param {Scopes} scopes
 * @param {Packages} packages
 * @param {Connections} connections
 * @returns {void}
 */
function ownRedisCalls(scopes, packages, connections) {
  /** @type {WeakMap<object, string>} By ioredis's command, or by node-redis's list of arguments. */
  const owners = new WeakMap();
  /** @type {(command: unknown, pieces: unknown) => void} */
  const onEncoded = (command, pieces) => {
    const id = owners.get(Object(command)) ?? scopes.onlyPossibleOwner;
    for (const piece of [pieces].flat()) {
      const length = Buffer.byteLength(/** @type {string} */ (piece));
      if (length > 0) connections.expect({ id, length });
    }
  };

  packages.whenLoaded(["ioredis/built/Command.js", "iovalkey/built/Command.js"], (exports) => {
    const { prototype } = Object(exports.default);
    // The constructor calls this. So does a pipeline that sends the command again.
    hook(prototype, "initPromise", (call, _, command) => {
      if (!owners.has(command)) owners.set(command, scopes.current.id);
      return call();
    });
    hook(prototype, "toWritable", (call, _, command) => {
      const bytes = call();
      onEncoded(command, bytes);
      return bytes;
    });
  });

  packages.whenLoaded(["@redis/client/dist/lib/client/commands-queue.js"], (exports) =>
    hook(Object(exports.default).prototype, "addCommand", (call, args) => {
      const [given, options, ...rest] = args;
      if (!Array.isArray(given)) return call();
      // A copy, since a program may send the same list for several requests.
      const words = Object.assign([], given);
      for (const list of [words, Object(options).prelude?.args]) if (list) owners.set(list, scopes.current.id);
      return call([words, options, ...rest]);
    }),
  );
  const encoders = ["@redis/client/dist/lib/RESP/encoder.js", "@redis/client/dist/lib/client/RESP2/encoder.js"];
  packages.whenLoaded(encoders, (exports) =>
    hook(exports, "default", (call, [words]) => {
      const pieces = call();
      onEncoded(words, pieces);
      return pieces;
    }),
  );
}

module.exports = { ownRedisCalls };
