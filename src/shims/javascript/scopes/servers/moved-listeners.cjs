/** @import { Shim } from "../../types.d.ts" */

const LOOPBACK = "127.0.0.1";
let count = 0;

/**
 * Where a listening Unix socket goes on replay.
 * @param {Shim} shim
 * @returns {string}
 */
function sparePath({ settings }) {
  return `${settings.folder}/${process.pid}-${count++}.sock`;
}

module.exports = { LOOPBACK, sparePath };
