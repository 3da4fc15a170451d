/** @import { NativeConnect } from "../types.d.ts" */

/** @type {NativeConnect | undefined} */
let native;

/**
 * The first call comes as `node:net` loads. So this is the runtime's own function, and neither our hook nor a mock.
 * @returns {NativeConnect}
 */
function nativeConnect() {
  const { prototype } = require("node:net").Socket;
  native ??= /** @type {NativeConnect} */ (prototype.connect);
  return native;
}

module.exports = { nativeConnect };
