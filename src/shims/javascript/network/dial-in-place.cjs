/** @import { Dialler, NativeConnect, Shim, Socket } from "../types.d.ts" */
const net = require("node:net");
const { askForTunnel, deliver } = require("./ask-for-tunnel.cjs");
const { releaseQuietly } = require("./beneath-mocks.cjs");

/**
 * For Bun, whose sockets keep their handle. The program's socket itself asks for the tunnel, with its `connect` event
 * held back. A TLS socket is laid over a plain one that has done so.
 * @param {Shim} shim
 * @param {NativeConnect} native
 * @returns {Dialler}
 */
function dialInPlace(shim, native) {
  /** @type {WeakMap<Socket, () => void>} What sets a held socket off to the proxy. */
  const releases = new WeakMap();
  /** @type {WeakMap<Socket, Socket>} */
  const carriers = new WeakMap();

  /** @type {Dialler["hold"]} */
  function hold(socket, options) {
    // Only a mock can be listening this early. It needs the socket to have a handle of its own.
    if (socket.encrypted && socket.listenerCount("connectionAttempt") === 0) return layOverCarrier(socket, options);
    const { proxy } = shim.settings;
    /** @type {net.LookupFunction} */
    const lookup = (_host, _options, answer) => void releases.set(socket, () => answer(null, proxy.host, 4));
    native.call(socket, { ...options, host: "localhost", port: proxy.port, family: 4, blockList: undefined, lookup });
  }

  /** @type {Dialler["hold"]} */
  function layOverCarrier(socket, options) {
    const carrier = /** @type {Socket} */ (new net.Socket());
    hold(carrier, { port: options.port });
    carriers.set(socket, carrier);
    socket.once("close", () => carrier.destroy());
    native.call(socket, { ...options, socket: carrier });
  }

  /** @type {Dialler["join"]} */
  function join(program, options, host, onAnswer) {
    // Bun lets a mock put a `connect` of its own on the handle, and then calls that in place of connecting.
    const isMocked = typeof program._handle?.connect === "function";
    if (program.encrypted && !isMocked && !carriers.has(program)) layOverCarrier(program, options);
    const socket = carriers.get(program) ?? program;
    releaseQuietly(socket, () => releases.get(socket)?.());
    if (isMocked) return;
    const { emit } = socket;
    socket.emit = (/** @type {string} */ event, /** @type {unknown[]} */ ...args) => {
      if (event === "ready" || event === "connectionAttemptFailed") return false;
      if (event !== "connect") return Reflect.apply(emit, socket, [event, ...args]);
      // With `onread`, bytes bypass the stream.
      const onread = Object.getOwnPropertySymbols(socket).find((symbol) => symbol.description === "kOnreadDeliver");
      const toProgram = onread && Reflect.get(socket, onread);
      if (toProgram) Reflect.set(socket, onread, (/** @type {Buffer} */ bytes) => socket.push(bytes));
      askForTunnel(socket, shim.settings.proxy, { host, port: Number(options.port), program }, (failure, rest) => {
        socket.emit = emit;
        if (toProgram) Reflect.set(socket, onread, toProgram);
        onAnswer(failure);
        if (program.destroyed) return;
        socket.connecting = false;
        socket.emit("connect");
        socket.emit("ready");
        deliver(socket, options.onread, rest);
      });
      socket.connecting = true;
      // The answer must be read even if the program has paused the socket.
      process.nextTick(() => socket._handle?.resume?.());
      return true;
    };
  }

  return { hold, join };
}

module.exports = { dialInPlace };
