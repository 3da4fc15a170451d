// An HTTP/2 server with a path for each thing that a stream can do. No two runs of it answer alike.
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import http2 from "node:http2";
import { setTimeout as sleep } from "node:timers/promises";

const identity = JSON.parse(process.argv[2]);
const options = { maxHeaderListPairs: 1000, maxSendHeaderBlockLength: 1 << 20 };
const server = identity ? http2.createSecureServer({ ...identity, ...options }) : http2.createServer(options);
const sockets = new Map();
const cancelled = [];
const gathered = [];

function respond(stream, headers = {}, options = {}) {
  stream.respond({ ":status": 200, ...headers }, { sendDate: false, ...options });
}

function reply(stream, body = randomUUID(), headers = {}) {
  respond(stream, headers);
  stream.end(body);
}

async function begin(stream) {
  respond(stream, {}, { waitForTrailers: true });
  stream.write(randomUUID());
  await sleep(150);
}

const routes = {
  "/headers": (stream, raw) => reply(stream, JSON.stringify(raw), { "x-b": ["1", "2"], "x-a": "café" }),
  "/many-headers": (stream, raw) =>
    reply(stream, String(raw.length / 2), { "x-many": Array(300).fill("v".repeat(100)) }),
  "/head": (stream) => respond(stream, { "content-length": 36 }),
  "/204": (stream) => respond(stream, { ":status": 204 }),
  "/304": (stream) => respond(stream, { ":status": 304, etag: randomUUID() }),
  "/headers-only": (stream) => respond(stream, { "x-note": randomUUID() }, { endStream: true }),
  "/hints"(stream) {
    stream.additionalHeaders({ ":status": 103, link: "</a>" });
    reply(stream);
  },
  async "/trailers"(stream) {
    const [, , raw] = await once(stream.resume(), "trailers");
    respond(stream, {}, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "x-seen": raw.join("=") })).end(randomUUID());
  },
  async "/large"(stream) {
    const hash = createHash("sha256");
    stream.on("data", (bytes) => hash.update(bytes));
    await once(stream, "end");
    const body = randomBytes(8 << 20);
    reply(stream, body, {
      "x-received": hash.digest("hex"),
      "x-sent": createHash("sha256").update(body).digest("hex"),
    });
  },
  /** Answers nobody until 120 are waiting, and then the last one first. */
  "/gather"(stream) {
    if (gathered.push(stream) === 120) for (const waiting of gathered.splice(0).reverse()) reply(waiting);
  },
  "/endless"(stream) {
    cancelled.push(new Promise((resolve) => stream.on("close", () => resolve(stream.rstCode))));
    return begin(stream);
  },
  "/cancelled": async (stream) => reply(stream, String(await cancelled.pop())),
  "/reset": (stream) => begin(stream).then(() => stream.close(http2.constants.NGHTTP2_ENHANCE_YOUR_CALM)),
  "/refuse": (stream) => stream.close(http2.constants.NGHTTP2_REFUSED_STREAM),
  "/drop": (stream) => begin(stream).then(() => sockets.get(stream.session.socket.remotePort).destroy()),
  "/slow": (stream) => sleep(300).then(() => reply(stream)),
  async "/goaway"(stream) {
    stream.session.close();
    await sleep(100);
    reply(stream);
  },
};

server.on("connection", (socket) => sockets.set(socket.remotePort, socket));
server.on("stream", (stream, headers, _flags, raw) => {
  stream.on("error", () => {});
  const route = routes[headers[":path"].split("?")[0]];
  return route ? route(stream, raw) : reply(stream);
});
server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
