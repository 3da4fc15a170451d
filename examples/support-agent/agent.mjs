// A bookshop's support agent. Its memory is in PostgreSQL, its cache is in Redis, and its tools are an MCP server and a
// shell command. It knows nothing about being recorded.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import OpenAI from "openai";
import pg from "pg";
import { createClient } from "redis";

const [customer, question] = process.argv.slice(2);
const model = new OpenAI({ baseURL: `${process.env.MODEL_URL}/v1`, apiKey: "none" });
const memory = new pg.Pool({ connectionString: process.env.DATABASE_URL });
const cache = await createClient({ url: process.env.REDIS_URL }).connect();
const stock = new Client({ name: "support-agent", version: "1" });
await stock.connect(new StdioClientTransport({ command: "tools/stock-server.mjs" }));

const TRACK_PARCEL = { name: "track_parcel", inputSchema: { type: "object", properties: { id: { type: "string" } } } };
const tools = [...(await stock.listTools()).tools, TRACK_PARCEL].map(({ name, inputSchema }) => ({
  type: "function",
  function: { name, parameters: inputSchema },
}));

async function useTool(name, input) {
  if (name === TRACK_PARCEL.name) return (await promisify(execFile)("tools/track-parcel", [input.id])).stdout;
  const key = `${name}:${input.title}`;
  const cached = await cache.get(key);
  if (cached) return cached;
  const [{ text }] = (await stock.callTool({ name, arguments: input })).content;
  await cache.set(key, text, { EX: 60 });
  return text;
}

const [notes, orders] = await Promise.all([
  memory.query("SELECT note FROM notes WHERE customer = $1 ORDER BY id LIMIT 5", [customer]),
  memory.query("SELECT title, parcel, placed FROM orders WHERE customer = $1", [customer]),
]);
const messages = [
  { role: "system", content: `You work for a bookshop. You know: ${JSON.stringify([notes.rows, orders.rows])}` },
  { role: "user", content: question },
];
const askModel = async () => (await model.chat.completions.create({ model: "stand-in", messages, tools })).choices[0];

let { message: reply } = await askModel();
while (reply.tool_calls) {
  messages.push(reply);
  for (const { id, function: call } of reply.tool_calls) {
    console.log(`tool: ${call.name}`);
    messages.push({ role: "tool", tool_call_id: id, content: await useTool(call.name, JSON.parse(call.arguments)) });
  }
  reply = (await askModel()).message;
}
await memory.query("INSERT INTO notes (customer, note) VALUES ($1, $2)", [customer, `Was told: ${reply.content}`]);
console.log(`agent: ${reply.content}`);
await Promise.all([memory.end(), cache.close(), stock.close()]);
