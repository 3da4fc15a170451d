// Native code connects past every hook. On Linux, a connection that it still has open at the test's end can be found.
const { readdirSync, readFileSync, readlinkSync } = require("node:fs");
const { SocketAddress } = require("node:net");
const { isMainThread } = require("node:worker_threads");
const { endpointOf } = require("./stray-calls.cjs");

const [ESTABLISHED, LISTENING] = ["01", "0A"];

/**
 * Call as a marked test begins.
 * @param {number} proxyPort
 * @returns {() => string[]} The peers of the connections that the process has opened since, other than to the proxy.
 */
function watchNativeConnections(proxyPort) {
  // A thread shares its sockets with other tests.
  if (process.platform !== "linux" || !isMainThread) return () => [];
  const before = new Set(socketInodes());
  return () => {
    const opened = socketInodes().filter((inode) => !before.has(inode));
    // The kernel takes milliseconds to list its sockets.
    if (opened.length === 0) return [];
    const rows = ["tcp", "tcp6"].flatMap(socketRows);
    const ownEnds = new Set(rows.filter(({ inode }) => opened.includes(inode)).map(({ local }) => local.port));
    const served = new Set(rows.filter(({ state }) => state === LISTENING).map(({ local }) => local.port));
    return rows
      .filter(({ inode, state, local }) => opened.includes(inode) && state === ESTABLISHED && !served.has(local.port))
      .filter(({ remote }) => remote.port !== proxyPort && !ownEnds.has(remote.port))
      .map(({ remote }) => endpointOf(addressOf(remote.hex), remote.port));
  };
}

/** @returns {string[]} */
function socketInodes() {
  const targetOf = (/** @type {string} */ name) => orElse("", () => readlinkSync(`/proc/self/fd/${name}`));
  return orElse([], () => readdirSync("/proc/self/fd")).flatMap(
    (name) => /^socket:\[(\d+)]$/.exec(targetOf(name))?.[1] ?? [],
  );
}

/** @typedef {{ hex: string, port: number }} End */

/** @type {(table: string) => { local: End, remote: End, state: string, inode: string }[]} */
function socketRows(table) {
  /** @type {(text?: string) => End} */
  const endOf = (text = "") => ({ hex: text.slice(0, -5), port: Number.parseInt(text.slice(-4), 16) });
  return orElse("", () => readFileSync(`/proc/self/net/${table}`, "latin1"))
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .map((row) => ({ local: endOf(row[1]), remote: endOf(row[2]), state: row[3] ?? "", inode: row[9] ?? "" }));
}

/** @type {(hex: string) => string} The kernel writes each four bytes as a little-endian number. */
function addressOf(hex) {
  const bytes = Buffer.from(hex, "hex").swap32();
  if (bytes.length === 4) return bytes.join(".");
  const address = bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:");
  return new SocketAddress({ address, family: "ipv6" }).address.replace(/^::ffff:(?=.*\.)/, "");
}

/** @type {<T>(fallback: T, read: () => T) => T} Descriptors close while we look, and a system may have no IPv6. */
function orElse(fallback, read) {
  try {
    return read();
  } catch {
    return fallback;
  }
}

module.exports = { watchNativeConnections };
