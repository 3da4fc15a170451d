// Usage: sockets.mjs NAME OPEN_PORT CLOSED_PORT. Prints what a program can see of its connections.
import callbackDns, { lookup as importedLookup } from "node:dns";
import dns from "node:dns/promises";
import { once } from "node:events";
import net from "node:net";
import { text } from "node:stream/consumers";
import tls from "node:tls";
import { promisify } from "node:util";

const [name, open, closed] = process.argv.slice(2).map((word) => Number(word) || word);

// Deno binds this named import before any preload.
const lookup = globalThis.Deno ? callbackDns.lookup : importedLookup;

async function failure(socket) {
  let connected = false;
  socket.on("connect", () => {
    connected = true;
  });
  const [{ code, syscall, address, port, hostname }] = await once(socket, "error");
  return { connected, code, syscall, address, port, hostname };
}

/** Writes before the socket has connected. */
async function request(options) {
  const socket = net.connect({ port: open, ...options });
  socket.write(`GET / HTTP/1.1\r\nHost: ${options.host}:${open}\r\nConnection: close\r\n\r\n`);
  await once(socket, "connect");
  const peer = [socket.remoteAddress, socket.remotePort];
  return { peer, body: (await text(socket)).split("\r\n").at(-1) };
}

/** Writes, ends and starts to read before the socket has connected. The server closes only after that end. */
async function halfClosed() {
  const socket = net.connect(open, "127.0.0.1").end(`GET / HTTP/1.1\r\nHost: 127.0.0.1:${open}\r\n\r\n`);
  await text(socket);
  return socket.writableFinished;
}

async function ownServer() {
  const server = net.createServer((socket) => socket.end("own"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const answer = await text(net.connect(server.address().port, "127.0.0.1"));
  server.close();
  return answer;
}

const ownLookup = (_host, { all }, answer) =>
  all ? answer(null, [{ address: "127.0.0.1", family: 4 }]) : answer(null, "127.0.0.1", 4);

console.log(
  JSON.stringify({
    refused: await failure(net.connect(closed, "127.0.0.1")),
    refusedTls: await failure(tls.connect(closed, "127.0.0.1")),
    unresolved: await failure(net.connect(open, "nowhere.invalid")),
    byAddress: await request({ host: "127.0.0.1" }),
    byOwnLookup: await request({ host: "private.invalid", lookup: ownLookup }),
    lookups: [await promisify(lookup)(name), ...(await dns.lookup(name, { all: true }))],
    noLookup: await dns.lookup("nowhere.invalid").catch(({ code }) => code),
    halfClosed: await halfClosed(),
    ownServer: await ownServer(),
  }),
);
