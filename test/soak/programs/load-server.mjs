// Answers /KIND/… over HTTP/1.1 and HTTP/2, never twice alike. Some answers end well after their last byte.
import { randomBytes, randomInt } from "node:crypto";
import http2 from "node:http2";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import zlib from "node:zlib";

const LINGER_MS = 60;
const EVENTS = { "content-type": "text/event-stream" };
const GZIP = { "content-encoding": "gzip" };

const words = (size) => randomBytes(size / 2).toString("hex");

function whole(response, body, headers = {}) {
  return linger(response.writeHead(200, { "content-length": body.length, ...headers }), body);
}

async function linger(response, body) {
  response.write(body);
  await sleep(LINGER_MS);
  response.end();
}

/** Calls `send` with each event, and whether it is the last. */
async function eachEvent(send) {
  for (let count = randomInt(1, 6); count > 0; count--) {
    await send(`data: {"text":"${words(40)}"}\n\n`, false);
    await sleep(1);
  }
  await send("data: [DONE]\n\n", true);
  await sleep(LINGER_MS);
}

async function gzipEvents(response, closesWithLast) {
  const gzip = zlib.createGzip();
  response.writeHead(200, { ...EVENTS, ...GZIP });
  gzip.on("data", (bytes) => response.write(bytes));
  await eachEvent((event, isLast) => {
    if (isLast && closesWithLast) return gzip.end(event);
    gzip.write(event);
    return new Promise((resolve) => gzip.flush(zlib.constants.Z_SYNC_FLUSH, resolve));
  });
  if (closesWithLast) response.end();
  else gzip.on("end", () => response.end()).end();
}

const kinds = {
  // It ends as the secret begins.
  plain: (response) => whole(response, `${words(2000)} sk-so`),
  large: (response) => whole(response, randomBytes(randomInt(100_000, 600_000))),
  gzip: (response) => whole(response, zlib.gzipSync(words(60_000)), GZIP),
  "gzip-chunks": (response) => linger(response.writeHead(200, GZIP), zlib.gzipSync(`{"text":"${words(60_000)}"}`)),
  async events(response) {
    response.writeHead(200, EVENTS);
    await eachEvent((event) => response.write(event));
    response.end();
  },
  "gzip-events": (response) => gzipEvents(response, false),
  "gzip-closed-events": (response) => gzipEvents(response, true),
};

const server = http2.createSecureServer({ ...JSON.parse(process.argv[2]), allowHTTP1: true }, (request, response) => {
  response.on("error", () => {});
  text(request)
    .then(() => kinds[request.url.split("/")[1]](response))
    .catch(() => response.destroy());
});
server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
