// A server on the official SDK. Every answer has something random in it, and each tool call is noted in served.log.
import { randomUUID } from "node:crypto";
import { appendFileSync, writeFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const mcp = new McpServer({ name: "notes", version: "1.0.0" }, { capabilities: { logging: {} } });
const { server } = mcp;
const notes = [];

function tool(name, inputSchema, run) {
  mcp.registerTool(name, { inputSchema }, async (input, extra) => {
    appendFileSync("served.log", `${name}\n`);
    return { content: [{ type: "text", text: `${await run(input, extra)} ${randomUUID()}` }] };
  });
}

tool("note", { text: z.string() }, ({ text }) => `${notes.push(text)} kept`);
tool("work", {}, async (_, { _meta, sendNotification }) => {
  for (const progress of [1, 2]) {
    const params = { progressToken: _meta.progressToken, progress, message: randomUUID() };
    await sendNotification({ method: "notifications/progress", params });
    await server.sendLoggingMessage({ level: "info", data: randomUUID() });
  }
  await server.ping();
  return "worked";
});
tool("consult", {}, async () => {
  const messages = [{ role: "user", content: { type: "text", text: randomUUID() } }];
  const { content } = await server.createMessage({ messages, maxTokens: 9 });
  const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
  const form = await server.elicitInput({ message: "Who?", requestedSchema });
  const { roots } = await server.listRoots();
  return `${content.text} ${form.content.name} ${roots[0].uri}`;
});
tool("hang", {}, async (_, { _meta, sendNotification }) => {
  const params = { progressToken: _meta.progressToken, progress: 1 };
  await sendNotification({ method: "notifications/progress", params });
  await new Promise(() => {});
});
tool("whoami", {}, () => `${process.env.NOTES_TOKEN} ${process.argv.slice(2).join(" ")}`);
tool("save", { name: z.string() }, ({ name }) => writeFileSync(name, randomUUID()) ?? "saved");
tool("crash", {}, () => {
  console.error(`giving up ${randomUUID()}`);
  process.exit(3);
});
mcp.registerResource("all", "notes://all", {}, (uri) => ({ contents: [{ uri: uri.href, text: randomUUID() }] }));

console.error(`listening ${randomUUID()}`);
await mcp.connect(new StdioServerTransport());
