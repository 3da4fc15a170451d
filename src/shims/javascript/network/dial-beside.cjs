/** @import { Dialler, NativeConnect, Shim, Socket } from "../types.d.ts" */
const { rewriteArguments } = require("../rewrite-arguments.cjs");
const { askForTunnel, deliver } = require("./ask-for-tunnel.cjs");
const { dialUnlessMocked, hookHandleClass } = require("./beneath-mocks.cjs");

/**
 * For Node and Deno. A TLS socket can't send plain text, so a second socket asks for the tunnel. The program's socket
 * then takes over its handle, as it does when the runtime has tried several addresses.
 * @param {Shim} shim
 * @param {NativeConnect} native
 * @returns {Dialler}
 */
function dialBeside(shim, native) {
  const net = require("node:net");
  const symbols = Object.getOwnPropertySymbols(net.Socket.prototype);
  const takeHandle = symbols.find((symbol) => symbol.description === "kReinitializeHandle");
  if (!takeHandle) throw new Error("this runtime's sockets can't change their handle");
  /** @type {(socket: Socket, handle: unknown) => void} */
  const giveHandle = (socket, handle) => {
    // Taking a handle resets the stream, which would forget an `end()` that is waiting.
    Object.assign(socket, { _undestroy() {} });
    Reflect.get(socket, takeHandle).call(socket, handle);
    Reflect.deleteProperty(socket, "_undestroy");
  };
  /** @type {WeakMap<object, Socket>} TLS that was laid over a socket still connecting is tied to its first handle. */
  const layers = new WeakMap();
  shim.whenLoaded(["tls"], "catch TLS connections", () =>
    rewriteArguments(shim, require("node:tls").TLSSocket.prototype, "_init", (args, layer) => {
      if (args[0] instanceof net.Socket && args[0].connecting) layers.set(args[0], /** @type {Socket} */ (layer));
      return args;
    }),
  );
  /** @type {WeakMap<Socket, () => void>} What answers a held socket's lookup. */
  const releases = new WeakMap();

  /** @type {Dialler["hold"]} */
  function hold(socket, options) {
    const { proxy } = shim.settings;
    const { localAddress, localPort } = options;
    const host = options.host || "localhost";
    /** @type {import("node:net").LookupFunction} Nothing is ever sent to this address. */
    const lookup = (_host, { all }, answer) =>
      void releases.set(socket, () => answer(null, all ? [{ address: proxy.host, family: 4 }] : proxy.host, 4));
    native.call(socket, {
      ...options,
      // It waits for the lookup. An address would skip that.
      host: net.isIP(host) ? "localhost" : host,
      lookup,
      blockList: undefined,
      // Only bad ones are left in, for the runtime to refuse. A replay's machine may not have the address to bind.
      localAddress: net.isIP(String(localAddress)) ? undefined : localAddress,
      localPort: typeof localPort === "number" ? undefined : localPort,
    });
    if (net.isIP(host)) socket._host = null;
    if (shim.runtime === "node") hookHandleClass(socket);
  }

  /** @type {Dialler["join"]} */
  function join(socket, options, host, onAnswer) {
    const release = shim.runtime === "node" && releases.get(socket);
    if (release) dialUnlessMocked(socket, release, () => dial(socket, options, host, onAnswer));
    else dial(socket, options, host, onAnswer);
  }

  /** @type {Dialler["join"]} */
  function dial(socket, options, host, onAnswer) {
    const { proxy } = shim.settings;
    const tunnel = /** @type {Socket} */ (new net.Socket());
    /** @type {() => void} */
    const abandon = () => void tunnel.destroy();
    socket.once("close", abandon);
    tunnel.on("error", () => onAnswer(tunnel.connecting || !tunnel.bytesWritten ? "refused" : "reset"));
    native.call(tunnel, { host: proxy.host, port: proxy.port });
    tunnel.once("connect", () => {
      tunnel.setNoDelay(true);
      if (socket._handle?.hasRef?.() === false) tunnel.unref();
      askForTunnel(tunnel, proxy, { host, port: Number(options.port), program: socket }, (failure, rest) => {
        const handle = tunnel._handle;
        socket.off("close", abandon);
        onAnswer(failure);
        if (socket.destroyed || !handle) return abandon();
        handle.readStop();
        handle.reading = false;
        tunnel._handle = null;
        abandon();
        const keepsAlive = socket._handle?.hasRef?.() !== false;
        giveHandle(socket, handle);
        // Deno's layer finds the new handle by itself.
        const layer = shim.runtime === "node" && layers.get(socket);
        if (layer) {
          giveHandle(layer, handle);
          // So that closing the layer closes the socket under it.
          Object.assign(layer._handle ?? {}, { _parentWrap: socket });
        }
        socket[keepsAlive ? "ref" : "unref"]();
        socket.connecting = false;
        socket.emit("connect");
        socket.emit("ready");
        deliver(socket, options.onread, rest);
        if (!socket.isPaused()) socket.read(0);
      });
    });
  }

  return { hold, join };
}

module.exports = { dialBeside };
