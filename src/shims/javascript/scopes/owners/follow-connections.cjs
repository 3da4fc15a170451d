/** @import { Shim } from "../../types.d.ts" */
/** @import { Around, Scopes } from "../types.d.ts" */
/** @import { Packages } from "../packages.cjs" */
const { watchTunnels } = require("../../network/ask-for-tunnel.cjs");
const { hook } = require("../../hook.cjs");
const { attach, Connection, connectionBehind } = require("./connection.cjs");

/**
 * @typedef {{ id: string, length: number }} Share A stretch of bytes and its owner.
 * @typedef {(bytes: Buffer) => Share[]} Divide
 *
 * How a client's hooks tell whose bytes the client is about to write. Either lasts only until the code that is running ends.
 * @typedef {object} Connections
 * @property {(share: Share) => void} expect Adds to the commands that have been encoded, and will be written in this order.
 * @property {(newDivider: (opener: string) => Divide, onLapsed: () => void) => void} adoptNextWriter The connection that is written
 *   to next has all its writes divided from now on.
 */

const { queueMicrotask } = globalThis;

/**
 * Counts what the program sends on each connection of `node:net`, and says whose it is.
 * @param {Shim} shim
 * @param {Scopes} scopes
 * @param {Packages} packages
 * @returns {Connections}
 */
function followConnections(shim, scopes, packages) {
  /** @type {Share[]} */
  let expected = [];
  /** @type {{ newDivider: (opener: string) => Divide, onLapsed: () => void } | undefined} */
  let adopter;
  /** @type {WeakMap<object, Divide>} By connection. */
  const dividers = new WeakMap();
  const forget = () => {
    adopter?.onLapsed();
    [expected, adopter] = [[], undefined];
  };

  /** @type {(connection: InstanceType<typeof Connection>, piece: unknown, length: number) => Share[]} Empty unless a client accounts for it all. */
  function sharesOf(connection, piece, length) {
    if (adopter && !dividers.has(connection)) dividers.set(connection, adopter.newDivider(connection.opener));
    adopter = undefined;
    const divide = dividers.get(connection);
    if (divide && Buffer.isBuffer(piece)) return divide(piece);
    let [count, total] = [0, 0];
    while (total < length && count < expected.length) total += expected[count++]?.length ?? 0;
    const shares = expected.splice(0, total === length ? count : expected.length);
    return total === length ? shares : [];
  }

  /** @type {Around<object>} */
  function writing(call, [piece, encoding], socket) {
    const connection = connectionBehind(socket);
    if (!connection) return call();
    connection.noteUser(scopes.current.id);
    if (!connection.isHttp && (typeof piece === "string" || piece instanceof Uint8Array)) {
      const length = Buffer.byteLength(
        piece,
        /** @type {BufferEncoding} */ (typeof encoding === "string" ? encoding : "utf8"),
      );
      const shares = sharesOf(connection, piece, length);
      if (shares.length === 0) shares.push({ id: connection.holder ?? scopes.onlyPossibleOwner, length });
      for (const share of shares) connection.sendBytes(share.id, share.length);
    }
    // The values that a call was made from are written before it.
    scopes.journal.flush();
    return call();
  }

  /** @type {(layer: object, socket: unknown) => void} TLS has been laid over a connection. */
  function cover(layer, socket) {
    const connection = connectionBehind(socket);
    if (!connection || connectionBehind(layer)) return;
    attach(layer, connection);
    if (connection.loan) scopes.assign(layer, connection.loan);
    connection.restart();
  }

  watchTunnels((socket, name) => connectionBehind(socket)?.open(name));
  shim.whenLoaded(["net"], "tell whose calls are whose", () => {
    const { prototype } = require("node:net").Socket;
    hook(prototype, "connect", (call, [first], socket) => {
      const under = Object(Array.isArray(first) ? first[0] : first).socket;
      if (under) {
        cover(socket, under);
        return call();
      }
      packages.search();
      const connection = new Connection(scopes.journal, scopes.current);
      attach(socket, connection);
      if (!connection.loan) return call();
      scopes.assign(socket, connection.loan);
      return scopes.within(connection.loan, call);
    });
    // Elsewhere a socket's events have the context in which it was connected.
    if (shim.runtime === "deno") scopes.bindEventsOf(prototype);
    for (const name of ["write", "end"]) hook(prototype, name, writing);
  });
  shim.whenLoaded(["tls"], "tell whose calls are whose", () =>
    hook(require("node:tls").TLSSocket.prototype, "_init", (call, [socket], layer) => {
      cover(layer, socket);
      return call();
    }),
  );

  return {
    expect(share) {
      if (expected.push(share) === 1) queueMicrotask(forget);
    },
    adoptNextWriter(newDivider, onLapsed) {
      adopter = { newDivider, onLapsed };
      queueMicrotask(forget);
    },
  };
}

module.exports = { followConnections };
