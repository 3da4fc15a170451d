/** @import { Shim } from "../types.d.ts" */
const { appendFileSync, writeFileSync } = require("node:fs");
const { isOptions } = require("../rewrite-arguments.cjs");
const { mayWrite } = require("../run-files.cjs");

/** A `checkServerIdentity` that does nothing, which is how `verify-ca` is spelt. */
const EMPTY_FUNCTION =
  /^[\w\s(),]*(?:=>\s*(?:undefined|null|void 0)|(?:=>)?\s*\{\s*(?:return(?: undefined| null)?;?)?\s*\})$/;

/** @type {WeakMap<object, string>} */
const names = new WeakMap();
let count = 0;

/**
 * The name under which the recorder knows a socket's connection. No other thread or process of the run has it.
 * @param {object} socket
 * @returns {string}
 */
function connectionOf(socket) {
  const name = names.get(socket) ?? `javascript-${process.pid}-${require("node:worker_threads").threadId}-${++count}`;
  names.set(socket, name);
  return name;
}

/**
 * Tells the recorder what each TLS client that isn't HTTP's demands of its server, so that it can demand the same.
 * @param {Shim} shim
 * @returns {void}
 */
function reportClients(shim) {
  const tls = require("node:tls");
  /** @type {Map<string, string>} By their text: the files in which roots have been put for the recorder. */
  const rootFiles = new Map();

  /** @type {(roots: unknown) => string} */
  function fileOf(roots) {
    const texts = [roots].flat().map((root) => (root instanceof Uint8Array ? Buffer.from(root) : root));
    const text = texts.join("\n");
    const path = rootFiles.get(text) ?? `${shim.settings.folder}/${connectionOf({})}.pem`;
    if (!rootFiles.has(text)) writeFileSync(path, text);
    rootFiles.set(text, path);
    return path;
  }

  /** @type {(options: Record<string, unknown>) => object | undefined} Undefined where the options don't tell. */
  function policyOf({ secureContext, cert, pfx, crl, ca, rejectUnauthorized, checkServerIdentity: check }) {
    if (secureContext) return undefined;
    if (cert || pfx) return { obstacle: "client-certificate" };
    if ((rejectUnauthorized ?? process.env.NODE_TLS_REJECT_UNAUTHORIZED !== "0") === false)
      return { tolerates: "issuer" };
    const checksName = !check || check === tls.checkServerIdentity;
    if (crl || !(checksName || EMPTY_FUNCTION.test(String(check)))) return { obstacle: "own-checks" };
    return { tolerates: checksName ? undefined : "name", roots: ca ? [fileOf(ca)] : undefined };
  }

  /** @type {(socket: object, options: Record<string, unknown>) => void} */
  function report(socket, options) {
    const { folder } = shim.settings;
    if (!mayWrite(folder)) return;
    try {
      const policy = policyOf(options);
      if (policy)
        appendFileSync(`${folder}/clients`, `${JSON.stringify({ connection: connectionOf(socket), ...policy })}\n`);
    } catch {
      // The run is over, or this process may not write there. The recorder then knows nothing of this client.
    }
  }

  const value = new Proxy(tls.connect, {
    apply(native, receiver, args) {
      const options = args.find(isOptions) ?? {};
      if (isForHttp(options) || shim.isIdle?.()) return Reflect.apply(native, receiver, args);
      // Over a socket that is connected, the handshake begins within this call.
      if (isOptions(options.socket)) report(options.socket, options);
      const socket = Reflect.apply(native, receiver, args);
      if (!options.socket) report(socket, options);
      return socket;
    },
  });
  Object.defineProperty(tls, "connect", { value, writable: true });
}

/**
 * @param {Record<string, unknown>} options
 * @returns {boolean}
 */
function isForHttp(options) {
  return "_agentKey" in options || "_defaultAgent" in options || /http\/1|h2/.test(String(options.ALPNProtocols));
}

module.exports = { connectionOf, reportClients };
