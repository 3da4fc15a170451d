/** @import { Shim } from "../types.d.ts" */
const { readFileSync } = require("node:fs");
const { perRun } = require("../per-run.cjs");
const { isOptions, rewriteArguments } = require("../rewrite-arguments.cjs");
const { reportClients } = require("./report-clients.cjs");

/**
 * An explicit `ca` takes the place of NODE_EXTRA_CA_CERTS, so the authority is added to it.
 * @param {Shim} shim
 * @returns {void}
 */
function trustAuthority(shim) {
  const certificate = perRun(() => readFileSync(shim.settings.certificate, "utf8"));
  const authority = () => certificate(shim.settings);
  // Read now, since later the program may have mocked the file system.
  if (!shim.isIdle) authority();
  shim.whenLoaded(["tls"], "trust the run's authority", () => addToRoots(shim, authority));
  shim.whenLoaded(["tls"], "tell the recorder what a TLS client trusts", () => reportClients(shim));
}

/**
 * @param {Shim} shim
 * @param {() => string} authority
 * @returns {void}
 */
function addToRoots(shim, authority) {
  const tls = require("node:tls");
  /** @type {(options: unknown) => unknown} */
  const trusting = (options) => {
    if (!isOptions(options) || !options.ca) return options;
    const roots = [options.ca].flat();
    return roots.includes(authority()) ? options : { ...options, ca: [...roots, authority()] };
  };

  // A server's `ca` says which clients it lets in, and must stay as it is.
  let isForServer = false;
  if (tls.Server.prototype.setSecureContext)
    tls.Server.prototype.setSecureContext = new Proxy(tls.Server.prototype.setSecureContext, {
      apply(native, server, args) {
        isForServer = true;
        try {
          return Reflect.apply(native, server, args);
        } finally {
          isForServer = false;
        }
      },
    });
  rewriteArguments(shim, tls, "createSecureContext", (args) => (isForServer ? args : args.map(trusting)));
  rewriteArguments(shim, tls, "setDefaultCACertificates", ([roots]) => [
    Array.isArray(roots) ? [...roots, authority()] : roots,
  ]);
  if (shim.runtime === "node") return;
  rewriteArguments(shim, tls, "connect", (args) => args.map(trusting));
  if (shim.runtime !== "bun") return;
  for (const name of ["fetch", "WebSocket"]) {
    rewriteArguments(shim, globalThis, name, (args) => {
      const [url, options] = args;
      return isOptions(options) && options.tls ? [url, { ...options, tls: trusting(options.tls) }] : args;
    });
  }
}

module.exports = { trustAuthority };
