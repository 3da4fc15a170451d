/** @type {Record<string, "ECONNREFUSED" | "EHOSTUNREACH" | "ETIMEDOUT">} */
const CODES = { refused: "ECONNREFUSED", unreachable: "EHOSTUNREACH", timeout: "ETIMEDOUT" };
const EAI_NONAME = -3008;

/**
 * @param {string} failure As the proxy names it.
 * @param {string} address
 * @param {number} port
 * @returns {Error}
 */
function connectionError(failure, address, port) {
  const code = CODES[failure] ?? "ECONNRESET";
  const details = { errno: -require("node:os").constants.errno[code], code, syscall: "connect", address, port };
  return Object.assign(new Error(`connect ${code} ${address}:${port}`), details);
}

/**
 * @param {string} failure As the proxy names it.
 * @param {string} path
 * @returns {Error}
 */
function unixSocketError(failure, path) {
  const code = failure === "missing" ? "ENOENT" : failure === "unreachable" ? "EACCES" : "ECONNREFUSED";
  const details = { errno: -require("node:os").constants.errno[code], code, syscall: "connect", address: path };
  return Object.assign(new Error(`connect ${code} ${path}`), details);
}

/**
 * @param {string} hostname
 * @returns {Error}
 */
function lookupError(hostname) {
  const details = { errno: EAI_NONAME, code: "ENOTFOUND", syscall: "getaddrinfo", hostname };
  return Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), details);
}

module.exports = { connectionError, lookupError, unixSocketError };
