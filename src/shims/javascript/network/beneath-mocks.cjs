// nock and msw let `connect` run, and put a function of their own in place of its last step, the handle's `connect`.
// So on Node a socket is let go as far as that step, and is joined to the proxy only if the call gets through to us.

/** @import { Socket } from "../types.d.ts" */

/** @type {WeakMap<object, () => void>} By handle: what to do in place of connecting. */
const dials = new WeakMap();
/** @type {WeakSet<object>} */
const hookedClasses = new WeakSet();

/**
 * Hooks the class of the socket's handle, which nothing but a handle leads to.
 * @param {Socket} socket
 * @returns {void}
 */
function hookHandleClass(socket) {
  const handle = tcpHandleOf(socket);
  const prototype = handle && Object.getPrototypeOf(handle);
  if (!prototype || hookedClasses.has(prototype)) return;
  hookedClasses.add(prototype);
  for (const name of ["connect", "connect6"]) {
    if (typeof prototype[name] !== "function") continue;
    prototype[name] = new Proxy(prototype[name], {
      apply(native, receiver, args) {
        const dial = dials.get(receiver);
        if (!dial) return Reflect.apply(native, receiver, args);
        dials.delete(receiver);
        dial();
        return 0;
      },
    });
  }
}

/**
 * @param {Socket} socket
 * @param {() => void} release Has the runtime go on with the socket's `connect`.
 * @param {() => void} dial Is called unless a mock takes the connection.
 * @returns {void}
 */
function dialUnlessMocked(socket, release, dial) {
  const handle = tcpHandleOf(socket);
  if (handle) dials.set(handle, dial);
  releaseQuietly(socket, release);
}

/**
 * The program has been told of the lookup and the attempt already, with the address that it meant.
 * @param {Socket} socket
 * @param {() => void} release
 * @returns {void}
 */
function releaseQuietly(socket, release) {
  const [{ emit }, hasOwn] = [socket, Object.hasOwn(socket, "emit")];
  socket.emit = (/** @type {string} */ event, /** @type {unknown[]} */ ...args) =>
    event !== "lookup" && event !== "connectionAttempt" && Reflect.apply(emit, socket, [event, ...args]);
  try {
    release();
  } finally {
    if (hasOwn) socket.emit = emit;
    else Reflect.deleteProperty(socket, "emit");
  }
}

/**
 * @param {Socket} socket
 * @returns {object | null}
 */
function tcpHandleOf({ _handle }) {
  return _handle?._parent ?? _handle;
}

module.exports = { dialUnlessMocked, hookHandleClass, releaseQuietly };
