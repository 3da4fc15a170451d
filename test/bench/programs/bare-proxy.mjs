// The least that a proxy inside TLS can cost on this runtime. It parses, checks and redacts nothing.
// Usage: bare-proxy.mjs PORT IDENTITY ROOT [FILE]. With a file it copies both ways and keeps the bytes; without, all get one answer.
import { openSync, readFileSync, writeSync } from "node:fs";
import net from "node:net";
import tls from "node:tls";

const [port, identity, root, file] = process.argv.slice(2);
const ANSWER = Buffer.from(`HTTP/1.1 200 OK\r\nContent-Length: 2000\r\n\r\n${"x".repeat(2000)}`);
const kept = file && openSync(file, "w");
const secureContext = file && tls.createSecureContext({ ca: readFileSync(root) });
let serverPort;

function copy(from, to) {
  from.on("data", (bytes) => {
    writeSync(kept, bytes);
    to.write(bytes);
  });
  from.on("error", () => {}).on("close", () => to.end());
}

function relay(program) {
  const server = tls.connect({ host: "localhost", port: serverPort, secureContext }).setNoDelay(true);
  copy(program, server);
  copy(server, program);
}

/** The benchmarks' requests are a GET, or end with their JSON. */
function answer(program) {
  const isWhole = (bytes) => bytes.at(-1) === 125 || bytes.toString("latin1", 0, 4) === "GET ";
  program.on("error", () => {}).on("data", (bytes) => isWhole(bytes) && program.write(ANSWER));
}

const inside = tls.createServer({ ...JSON.parse(identity), ca: [] }, file ? relay : answer);
const front = net.createServer({ noDelay: true }, (socket) => {
  socket
    .on("error", () => {})
    .once("data", (connect) => {
      serverPort = Number(/:(\d+) /.exec(connect)[1]);
      socket.pause().write("HTTP/1.1 200 OK\r\n\r\n");
      inside.emit("connection", socket);
    });
});
front.listen(Number(port), "127.0.0.1");
