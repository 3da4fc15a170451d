/** @import { Server } from "node:net" */

/** HTTP/2 forbids these. */
const OF_THE_CONNECTION = ["connection", "host", "keep-alive", "te", "transfer-encoding", "upgrade"];

/** @type {WeakSet<object>} */
const bridges = new WeakSet();

/**
 * The recorder sends a replayed request over HTTP/1.1. This takes it to a server that speaks only HTTP/2.
 * @param {() => import("node:net").Socket} connect To that server.
 * @param {boolean} isSecure
 * @returns {Server}
 */
function bridgeTo(connect, isSecure) {
  const bridge = require("node:http").createServer((request, response) => {
    const session = require("node:http2").connect(`${isSecure ? "https" : "http"}://localhost`, {
      createConnection: connect,
    });
    const stream = session.request({
      ...Object.fromEntries(Object.entries(request.headers).filter(([name]) => !OF_THE_CONNECTION.includes(name))),
      ":method": request.method,
      ":path": request.url,
      ":authority": request.headers.host,
    });
    for (const source of [session, stream]) source.on("error", () => response.destroy());
    // The recorder compares what the journal says of the response, so only its pace matters here.
    stream.on("response", () => stream.pipe(response));
    response.on("close", () => session.destroy());
    if (!stream.writableEnded) request.pipe(stream);
  });
  bridges.add(bridge);
  return bridge.unref();
}

/** @type {(server: object) => boolean} */
const isBridge = (server) => bridges.has(server);

module.exports = { bridgeTo, isBridge };
