const THIS_MACHINE = ["localhost", "127.0.0.1", "::1"];

/**
 * Whether one of the `--passthrough` patterns covers a server. They are written as in `NO_PROXY`.
 * @param {readonly string[]} patterns
 * @param {URL} url
 * @returns {boolean}
 */
function mayBeUntouched(patterns, url) {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const port = url.port || (/s:$/.test(url.protocol) ? "443" : "80");
  const names = THIS_MACHINE.includes(host) ? THIS_MACHINE : [host];
  return patterns.some((pattern) => names.some((name) => covers(pattern.trim().toLowerCase(), name, port)));
}

/**
 * @param {string} pattern
 * @param {string} host
 * @param {string} port
 * @returns {boolean}
 */
function covers(pattern, host, port) {
  if (pattern === "*" || pattern === host) return true;
  const [, network, bits] = /^([\d.]+)\/(\d+)$/.exec(pattern) ?? [];
  if (network) {
    /** @type {(address: string) => number} */
    const prefixOf = (address) =>
      Math.floor(address.split(".").reduce((sum, byte) => sum * 256 + Number(byte), 0) / 2 ** (32 - Number(bits)));
    return prefixOf(host) === prefixOf(network);
  }
  const [, name, wantedPort] = /^(?:\*?\.)?\[?(.*?)\]?(?::(\d*))?$/.exec(pattern) ?? [];
  return (!wantedPort || Number(wantedPort) === Number(port)) && (host === name || host.endsWith(`.${name}`));
}

module.exports = { mayBeUntouched };
