// Connections to a database's Unix socket go through the proxy. Other Unix sockets are left to the gate.

/** @import { Shim } from "../types.d.ts" */
const { statSync } = require("node:fs");

const POSTGRES_SOCKET = /\/\.s\.PGSQL\.\d+$/;
const REDIS_SOCKET = /(?:redis|valkey|keydb|dragonfly)[^/]*$/i;
const REDIS_PACKAGE = /node_modules\/(?:ioredis|iovalkey|redis|@redis\/client|@valkey\/[\w-]+)\//;

/**
 * @param {Shim} shim
 * @param {unknown} given
 * @returns {string | undefined} The socket's whole path, if its name or the caller says that a database listens there.
 */
function databaseSocket({ settings, runtime }, given) {
  if (typeof given !== "string" || given.startsWith("\0") || process.platform === "win32") return undefined;
  const path = given.startsWith("/") ? given : `${process.cwd()}/${given}`;
  const isDatabase =
    POSTGRES_SOCKET.test(path) || REDIS_SOCKET.test(path) || REDIS_PACKAGE.test(String(new Error().stack));
  // A server may let clients in by their user, and the recorder would connect as its own.
  const owner =
    isDatabase && runtime !== "deno" ? statSync(settings.folder, { throwIfNoEntry: false })?.uid : undefined;
  return isDatabase && (owner === undefined || owner === process.geteuid?.()) ? path : undefined;
}

module.exports = { databaseSocket };
