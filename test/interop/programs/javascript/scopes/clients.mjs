// Each client is shared by all requests, and is made by the first that needs it. Every call holds its request's tag.
import { execFile } from "node:child_process";
import { once } from "node:events";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";

const { API, HTTP2, MODEL, REDIS, POSTGRES } = process.env;
const lazily = (make) => {
  let made;
  return () => {
    made ??= make();
    return made;
  };
};
const ssl = POSTGRES?.includes("localhost") ? { rejectUnauthorized: false } : undefined;

/** Two calls, so that the second is made in whatever context the first has called back in. */
function twice(ask) {
  return (tag) =>
    new Promise((resolve, reject) => {
      const next = (then) => (error, answer) => (error ? reject(error) : then(answer));
      ask(
        tag,
        next((first) =>
          ask(
            tag,
            next((second) => resolve(`${first} ${second}`)),
          ),
        ),
      );
    });
}

const LOADERS = {
  fetch: async () => async (tag) => (await fetch(`${API}/fetch/${tag}`)).text(),
  async undici() {
    const { Pool, request } = await import("undici");
    const pool = lazily(() => (globalThis.Bun ? undefined : new Pool(API, { connections: 2 })));
    return async (tag) => (await request(`${API}/undici/${tag}`, { dispatcher: pool() })).body.text();
  },
  async https() {
    const agent = new https.Agent({ keepAlive: true, maxSockets: 2 });
    return twice((tag, done) =>
      https.get(`${API}/https/${tag}`, { agent }, (response) => {
        let body = "";
        response.on("data", (piece) => {
          body += piece;
        });
        response.on("end", () => done(null, body));
      }),
    );
  },
  async http2() {
    const session = lazily(() => http2.connect(HTTP2));
    return twice((tag, done) => {
      const stream = session().request({ ":path": `/http2/${tag}` });
      stream.once("response", () => text(stream).then((body) => done(null, body), done));
    });
  },
  async ws() {
    const { WebSocket } = await import("ws");
    return async (tag) => {
      const socket = new WebSocket(`${API.replace("http", "ws")}/ws/${tag}`);
      socket.on("open", () => socket.send(tag));
      // The listener's own call is its request's too.
      const answer = await new Promise((resolve) =>
        socket.on("message", (data) => resolve(fetch(`${API}/heard/${tag}`).then(() => String(data)))),
      );
      socket.close();
      await once(socket, "close");
      return answer;
    };
  },
  WebSocket: async () => async (tag) => {
    const socket = new WebSocket(`${API.replace("http", "ws")}/WebSocket/${tag}`);
    socket.onopen = () => socket.send(tag);
    const { data } = await new Promise((resolve) => socket.addEventListener("message", resolve));
    socket.close();
    await new Promise((resolve) => socket.addEventListener("close", resolve));
    return data;
  },
  async openai() {
    const { default: OpenAI } = await import("openai");
    const { completions } = new OpenAI({ apiKey: "stand-in-key", baseURL: `${MODEL}/v1` }).chat;
    return (tag) =>
      completions.stream({ model: "stand-in", messages: [{ role: "user", content: tag }] }).finalContent();
  },
  async ioredis() {
    const { Redis } = await import("ioredis");
    const redis = lazily(() => new Redis(REDIS));
    return async (tag) => {
      const count = await redis().incrby(`count:${tag}`, 3);
      return `${count} ${await redis().multi().get(`count:${tag}`).exec()}`;
    };
  },
  async pipelining() {
    const { Redis } = await import("ioredis");
    const redis = new Redis(REDIS, { enableAutoPipelining: true });
    await once(redis, "ready");
    return async (tag) => `${await redis.append(`é:${tag}`, Buffer.from("ü"))} ${await redis.strlen(`é:${tag}`)}`;
  },
  async redis() {
    const { createClient } = await import("redis");
    const redis = await createClient({ url: REDIS }).connect();
    return async (tag) => `${await redis.set(`é:${tag}:2`, Buffer.from(tag))} ${await redis.get(`é:${tag}:2`)}`;
  },
  async pg() {
    const { default: pg } = await import("pg");
    const pool = new pg.Pool({ connectionString: POSTGRES, max: 2, ssl });
    return twice((tag, done) =>
      pool.query("select $1::text, random() as drawn", [tag], (error, result) => done(error, result?.rows[0].drawn)),
    );
  },
  async postgres() {
    const { default: postgres } = await import("postgres");
    const sql = postgres(POSTGRES, { max: 2, ssl });
    return async (tag) => {
      const [first] = await sql`select ${tag}::text, 1, random() as drawn`;
      const [second] = await sql.begin((inside) => inside`select ${tag}::text, 2, random() as drawn`);
      return `${first.drawn} ${second.drawn}`;
    };
  },
  async mcp() {
    const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
    const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
    const client = new Client({ name: "service", version: "1.0.0" });
    const args = [join(import.meta.dirname, "../../mcp/server.mjs")];
    await client.connect(new StdioClientTransport({ command: process.env.NODE, args }));
    return async (tag) => (await client.callTool({ name: "note", arguments: { text: tag } })).content[0].text;
  },
  /** A Redis client that the shim doesn't know, and that sends the commands of several callers together. */
  async batching() {
    const { hostname, port } = new URL(REDIS);
    const socket = net.connect(port, hostname);
    const [unsent, waiting] = [[], []];
    createInterface(socket).on("line", (line) => waiting.shift()(line));
    return (tag) => {
      const command = `*2\r\n$4\r\nINCR\r\n$${tag.length}\r\n${tag}\r\n`;
      if (unsent.push(command) === 1) setTimeout(() => socket.write(unsent.splice(0).join("")), 300);
      return new Promise((resolve) => waiting.push(resolve));
    };
  },
  child: async () => async (tag) => {
    const source = `fetch("${API}/child/${tag}").then((r) => r.text()).then((t) => console.log(t, crypto.randomUUID()))`;
    return (await promisify(execFile)(process.env.NODE, ["-e", source])).stdout;
  },
  kept: async () => async (tag) => (await promisify(execFile)("mktemp", ["-u", `${tag}.XXXXXXXX`])).stdout,
  shell: async () => (tag) => Bun.$`mktemp -u ${tag}.shell.XXXXXXXX`.text(),
};

const names = process.env.CLIENTS?.split(",") ?? [];
const clients = [];
for (const name of names) clients.push(await LOADERS[name]());

/** Asks through every client at once, and draws values of its own in between. */
export async function work(tag) {
  const id = crypto.randomUUID();
  console.log(`asking for ${tag}`, { id });
  const answers = await Promise.all(clients.map((ask) => ask(tag)));
  process.stdout.write(`done with ${tag}\n`);
  return { tag, id, at: Date.now(), drawn: Math.random(), answers };
}
