// Usage: plain.mjs http|https|http2|http2-tls|web. A server with no framework, whose answers show how it was treated.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";

const [kind] = process.argv.slice(2);
const [port, hostname] = [Number(process.env.PORT), "127.0.0.1"];
const state = { pieces: 0, isCancelled: false };
const bytes = (text) => new TextEncoder().encode(text);

async function* events() {
  yield bytes(`first ${crypto.randomUUID()}\n`);
  // The client lets this go on only once it has the first piece.
  yield bytes(await (await fetch(`${process.env.API}/held`)).text());
}

async function* endless() {
  try {
    for (; ; state.pieces++) yield new Uint8Array(256 * 1024);
  } finally {
    state.isCancelled = true;
  }
}

async function* broken() {
  yield bytes("so far");
  await sleep(20);
  throw new Error("the source broke");
}

async function* greeting() {
  yield bytes("hel");
  await sleep(100);
  yield bytes("lo");
}

async function digest(body) {
  const hash = createHash("sha256");
  for await (const piece of body) hash.update(piece);
  return hash.digest("hex");
}

const SOURCES = { "/events": events, "/endless": endless, "/broken": broken };

async function onRequest(request, response) {
  const source = SOURCES[request.url];
  if (source) return pipeline(Readable.from(source(), { highWaterMark: 1 }), response).catch(() => {});
  if (request.url === "/state") return response.end(JSON.stringify(state));
  if (request.url === "/digest") return response.end(await digest(request));
  if (request.url === "/empty") return response.writeHead(204).end();
  response.writeHead(201, { "X-Kind": kind, "Set-Cookie": ["a=1", "b=2"] });
  response.write("68656c", "hex");
  response.end("lo");
}

function onWebRequest(request, server) {
  const { pathname } = new URL(request.url);
  const source = SOURCES[pathname]?.();
  if (source) {
    const pull = async (controller) => {
      const { done, value } = await source.next();
      return done ? controller.close() : controller.enqueue(value);
    };
    return new Response(new ReadableStream({ pull, cancel: () => source.return() }));
  }
  if (pathname === "/state") return Response.json(state);
  if (pathname === "/digest") return digest(request.body).then((hex) => new Response(hex));
  if (pathname === "/whole") return request.text().then((body) => new Response(`${body.length}`));
  if (pathname === "/empty") return new Response(null, { status: 204 });
  if (pathname === "/relayed") return fetch(`${process.env.API}/zipped`);
  if (pathname === "/forwarded") return fetch(`${process.env.API}/framing`, request);
  if (pathname === "/copied") return new Response(new Response("copied").body);
  if (pathname === "/file") return new Response(globalThis.Bun ? Bun.file(import.meta.filename) : new Blob(["file"]));
  if (pathname === "/generated") return new Response(globalThis.Bun ? greeting : ReadableStream.from(greeting()));
  if (pathname === "/thrown") throw new Error("thrown at once");
  if (pathname === "/socket") {
    if (globalThis.Bun) return void server.upgrade(request);
    const { socket, response } = Deno.upgradeWebSocket(request);
    socket.onmessage = ({ data }) => socket.send(data);
    return response;
  }
  const headers = [["X-Kind", kind], ...["a=1", "b=2"].map((cookie) => ["Set-Cookie", cookie])];
  return new Response("hello", { status: 201, headers });
}

const onError = (error) => new Response(error.message, { status: 503 });
const announce = () => console.log(`listening on ${port}`);
if (kind !== "web") {
  const identity = JSON.parse(readFileSync("identity.json", "utf8"));
  const server = {
    http: () => http.createServer(onRequest),
    https: () => https.createServer(identity, onRequest),
    http2: () => http2.createServer(onRequest),
    "http2-tls": () => http2.createSecureServer(identity, onRequest),
  }[kind]();
  if (kind === "http") {
    const { WebSocketServer } = await import("ws");
    new WebSocketServer({ server }).on("connection", (socket) =>
      socket.on("message", (data) => socket.send(`${data}`)),
    );
  }
  server.listen(port, hostname, announce);
} else if (globalThis.Deno) Deno.serve({ port, hostname, onListen: announce, onError }, onWebRequest);
else {
  const routes = {
    "/route/:name": { GET: ({ params }) => new Response(params.name) },
    "/fixed": new Response("fixed"),
  };
  const websocket = { message: (socket, data) => socket.send(data) };
  Bun.serve({ port, hostname, routes, websocket, fetch: onWebRequest, error: onError });
  announce();
}
