// Runs one scenario against server.mjs with Node's HTTP/2 client, and prints what it saw.
import { createHash } from "node:crypto";
import { once } from "node:events";
import http2 from "node:http2";
import tls from "node:tls";
import { connectToProxy, say } from "../client.mjs";

const [origin, scenario] = process.argv.slice(2);
const { protocol, host, hostname } = new URL(origin);

async function connect() {
  const { socket, credential } = await connectToProxy("HTTPS_PROXY");
  socket.write(`CONNECT ${host} HTTP/1.1\r\nHost: ${host}\r\n${credential}\r\n`);
  await once(socket, "data");
  const carrier = protocol === "https:" ? tls.connect({ socket, servername: hostname, ALPNProtocols: ["h2"] }) : socket;
  const options = { createConnection: () => carrier, maxHeaderListPairs: 1000, peerMaxConcurrentStreams: 1000 };
  return http2.connect(origin, options).on("error", () => {});
}

const session = await connect();

function call(path, { headers, act = (stream) => stream.end(), ...options } = {}) {
  const stream = session.request({ ":path": path, ...headers }, options);
  const [seen, chunks] = [{}, []];
  stream.on("headers", (_fields, _flags, raw) => Object.assign(seen, { interim: raw }));
  stream.on("response", (_fields, flags, raw) => Object.assign(seen, { head: raw, headEnds: (flags & 1) === 1 }));
  stream.on("trailers", (_fields, _flags, raw) => Object.assign(seen, { trailers: raw }));
  stream.on("data", (bytes) => chunks.push(bytes)).on("error", () => {});
  act(stream);
  return new Promise((resolve) => {
    stream.on("close", () => {
      const bytes = Buffer.concat(chunks);
      const body = bytes.length > 4096 ? createHash("sha256").update(bytes).digest("hex") : String(bytes);
      resolve({ ...seen, body, code: stream.rstCode });
    });
  });
}

const post = { ":method": "POST" };
const scenarios = {
  messages: async () => ({
    headers: await call("/headers", { headers: { ":authority": "other.test", "x-z": ["1", "2"], "x-y": "é" } }),
    many: await call("/many-headers", { headers: { "x-many": Array(300).fill("v".repeat(100)) } }),
    head: await call("/head", { headers: { ":method": "HEAD" } }),
    noContent: await call("/204"),
    notModified: await call("/304"),
    headersOnly: await call("/headers-only"),
    hints: await call("/hints"),
    trailers: await call("/trailers", {
      headers: post,
      waitForTrailers: true,
      act: (stream) => stream.on("wantTrailers", () => stream.sendTrailers({ "x-sum": "7" })).end("body"),
    }),
  }),
  load: async () => ({
    large: await call("/large", { headers: post, act: (stream) => stream.end(Buffer.alloc(8 << 20, "upload")) }),
    gathered: await Promise.all(Array.from({ length: 120 }, (_, index) => call(`/gather?${index}`))),
  }),
  failures: async () => ({
    endless: await call("/endless", { act: (stream) => stream.once("data", () => stream.close(8)) }),
    cancelled: await call("/cancelled"),
    early: await call("/early", { headers: post, act: (stream) => stream.write("unfinished") }),
    reset: await call("/reset"),
    refused: await call("/refuse"),
    after: await call("/after"),
    dropped: await call("/drop"),
    lost: session.destroyed,
  }),
  once: () => call("/once"),
  async goaway() {
    const open = await Promise.all(["/slow?1", "/slow?2", "/goaway"].map((path) => call(path)));
    return { open, closing: session.closed || session.destroyed };
  },
  async leave() {
    const open = [1, 2, 3].map((index) => call(`/slow?${index}`));
    await call("/first");
    session.close();
    return Promise.all(open);
  },
  async vanish() {
    const begun = (index) =>
      once(
        session.request({ ":path": `/endless?${index}` }).on("error", () => {}),
        "data",
      );
    const chunks = await Promise.all([1, 2, 3].map(begun));
    session.destroy();
    return chunks.map(String);
  },
};

say(await scenarios[scenario]());
session.close();
