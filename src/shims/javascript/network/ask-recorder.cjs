/** @import { Settings, Socket } from "../types.d.ts" */
const { nativeConnect } = require("./native-connect.cjs");

/**
 * A request to the recorder itself.
 * @param {Settings["proxy"]} proxy
 * @param {string} path
 * @param {Record<string, string>} query
 * @returns {Promise<string>} The body of its answer.
 */
async function askRecorder(proxy, path, query) {
  const socket = /** @type {Socket} */ (new (require("node:net").Socket)().setEncoding("utf8"));
  nativeConnect().call(socket, { host: proxy.host, port: proxy.port });
  const headers = `Proxy-Authorization: ${proxy.authorization}\r\nConnection: close`;
  socket.write(`GET /${path}?${new URLSearchParams(query)} HTTP/1.1\r\n${headers}\r\n\r\n`);
  let answer = "";
  for await (const text of socket) answer += text;
  return answer.slice(answer.indexOf("\r\n\r\n") + 4);
}

module.exports = { askRecorder };
