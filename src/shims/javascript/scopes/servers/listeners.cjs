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

/**
 * For a server that isn't moved.
 * @param {import("../types.d.ts").Scopes} scopes
 * @param {string | number} place Its port or path.
 * @returns {void}
 */
function reportInPlace({ journal, outside }, place) {
  journal.add(outside.id, "listening", { asked: String(place), at: String(place) });
}

module.exports = { LOOPBACK, reportInPlace, sparePath };
