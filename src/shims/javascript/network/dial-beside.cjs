/** @import { Dialler, NativeConnect, Shim, Socket } from "../types.d.ts" */
const { rewriteArguments } = require("../rewrite-arguments.cjs");
const { askForTunnel, deliver } = require("./ask-for-tunnel.cjs");

/**
 * For Node and Deno. A TLS socket can't send plain text, so a second socket asks for the tunnel. The program's socket
 * then takes over its handle, as it does when the runtime has tried several addresses.
 * @param {Shim} shim
 * @param {NativeConnect} native
 * @returns {Dialler}
 */
function dialBeside(shim, native) {
  const net = require("node:net");
  const { proxy } = shim.settings;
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
  return {
    hold(socket, options) {
      const host = options.host || "localhost";
      // It waits for a lookup that never ends. An address would skip that.
      native.call(socket, { ...options, host: net.isIP(host) ? "localhost" : host, lookup() {} });
      if (net.isIP(host)) socket._host = null;
    },
    join(socket, options, host, onAnswer) {
      const tunnel = /** @type {Socket} */ (new net.Socket());
      /** @type {() => void} */
      const abandon = () => void tunnel.destroy();
      socket.once("close", abandon);
      tunnel.on("error", () => onAnswer(tunnel.connecting || !tunnel.bytesWritten ? "refused" : "reset"));
      native.call(tunnel, { host: proxy.host, port: proxy.port });
      tunnel.once("connect", () => {
        tunnel.setNoDelay(true);
        if (socket._handle?.hasRef?.() === false) tunnel.unref();
        askForTunnel(tunnel, proxy, host, Number(options.port), (failure, rest) => {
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
    },
  };
}

module.exports = { dialBeside };
