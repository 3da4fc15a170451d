/** @import { Shim } from "../types.d.ts" */
const { readFileSync } = require("node:fs");
const { rewriteArguments } = require("../rewrite-arguments.cjs");

/**
 * Does what NODE_EXTRA_CA_CERTS would, for a process that started without it.
 * @param {Shim} shim
 * @returns {() => void} Call it once the settings name the roots, which never change after that.
 */
function trustLate(shim) {
  /** @type {string | undefined} */
  let roots;
  /** @type {WeakSet<object>} */
  const trusting = new WeakSet();
  /** @type {(options: unknown) => void} A context may have been made long before its connection. */
  const addRoots = (options) => {
    const { isServer, secureContext } = Object(options);
    if (isServer || !secureContext || trusting.has(secureContext)) return;
    trusting.add(secureContext);
    secureContext.context.addCACert(roots);
  };
  shim.whenLoaded(["tls"], "trust the run's authority", () => {
    const tls = require("node:tls");
    // On Node every TLS socket passes here, with a context. Bun makes one only if the program has.
    const [owner, name] = shim.runtime === "node" ? [tls.TLSSocket.prototype, "_wrapHandle"] : [tls, "connect"];
    rewriteArguments(shim, owner, name, (args, socket) => {
      for (const options of [Object(socket)._tlsOptions, ...args]) addRoots(options);
      return args;
    });
  });
  return () => {
    if (roots !== undefined) return;
    roots = readFileSync(shim.settings.set.NODE_EXTRA_CA_CERTS ?? shim.settings.certificate, "utf8");
    if (shim.runtime !== "bun") return;
    // The native `fetch` and WebSocket follow this too. `trustAuthority` adds ours to the list.
    const tls = Object(require("node:tls"));
    tls.setDefaultCACertificates(tls.getCACertificates("default"));
  };
}

module.exports = { trustLate };
