/** @import { Settings, Socket } from "../types.d.ts" */
const { existsSync } = require("node:fs");
const { domainToASCII } = require("node:url");
const { connectionOf } = require("./report-clients.cjs");

/** @type {((program: Socket, name: string) => void) | undefined} */
let onTunnel;

/**
 * @param {(program: Socket, name: string) => void} listener Is told of each connection before the recorder is.
 * @returns {void}
 */
function watchTunnels(listener) {
  onTunnel = listener;
}

/**
 * Sends CONNECT on a socket that has reached the proxy, and takes the answer before the socket's stream sees it.
 * @param {Socket} socket
 * @param {Settings["proxy"]} proxy
 * @param {{ host: string, port: number, program: Socket }} target A `host` that starts with `/` is a Unix socket.
 * @param {(failure: string | undefined, rest: Buffer) => void} onAnswer `rest` is the server's first bytes.
 * @returns {void}
 */
function askForTunnel(socket, proxy, { host, port, program }, onAnswer) {
  const { isIPv6 } = require("node:net");
  let received = Buffer.alloc(0);
  const isUnix = host.startsWith("/") && port === proxy.port;
  // Empty for text that is no name, which must not reach the request line.
  const name = isIPv6(host) ? `[${host}]` : !/[\s/?#\\]/.test(host) && domainToASCII(host);
  if (!name && !isUnix) return onAnswer("unresolved", received);
  socket.push = (chunk) => {
    if (chunk) received = Buffer.concat([received, chunk]);
    const end = received.indexOf("\r\n\r\n");
    if (chunk && end < 0) return true;
    Reflect.deleteProperty(socket, "push");
    const head = received.toString("latin1", 0, end);
    const failure = /^codeinstances-failure: *(\w+)/im.exec(head)?.[1] ?? "reset";
    onAnswer(/^HTTP\/1\.[01] 200/.test(head) ? undefined : failure, received.subarray(end + 4));
    return true;
  };
  const lines = [
    `CONNECT ${isUnix ? `unix:${encodeURIComponent(host)}` : `${name}:${port}`} HTTP/1.1`,
    `Proxy-Authorization: ${proxy.authorization}`,
    `Codeinstances-Connection: ${connectionOf(program)}`,
    ...(isUnix && !existsSync(host) ? ["Codeinstances-Missing: 1"] : []),
  ];
  onTunnel?.(program, connectionOf(program));
  // Past the stream's queue, where the program's own first writes may be waiting.
  socket._write([...lines, "Codeinstances-Shim: 1", "", ""].join("\r\n"), "latin1", () => {});
}

/**
 * Gives the program what came behind the proxy's answer.
 * @param {Socket} socket
 * @param {import("node:net").OnReadOpts | undefined} onread
 * @param {Buffer} bytes
 * @returns {void}
 */
function deliver(socket, onread, bytes) {
  for (let offset = 0; offset < bytes.length && !socket.destroyed; ) {
    if (!onread) return void socket.push(bytes);
    const buffer = typeof onread.buffer === "function" ? onread.buffer() : onread.buffer;
    const count = bytes.copy(buffer, 0, offset);
    offset += count;
    onread.callback(count, buffer);
  }
}

module.exports = { askForTunnel, deliver, watchTunnels };
