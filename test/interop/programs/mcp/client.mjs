// Usage: client.mjs STEPS SERVER…, with STEPS such as `note=milk,work,ping`. Prints all that the server tells it.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import * as types from "@modelcontextprotocol/sdk/types.js";

const [steps, command, ...args] = process.argv.slice(2);
const say = (value) => console.log(JSON.stringify(value));
let reply = "a summary";

const capabilities = { sampling: {}, elicitation: {}, roots: {} };
const client = new Client({ name: "agent", version: "1.0.0" }, { capabilities });
client.setRequestHandler(types.CreateMessageRequestSchema, ({ params }) => {
  say(params.messages[0].content.text);
  return { role: "assistant", model: "m", content: { type: "text", text: reply } };
});
client.setRequestHandler(types.ElicitRequestSchema, () => ({ action: "accept", content: { name: "Ada" } }));
client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///project" }] }));
client.setNotificationHandler(types.LoggingMessageNotificationSchema, ({ params }) => say(params.data));
const env = process.env.NOTES_TOKEN ? { NOTES_TOKEN: process.env.NOTES_TOKEN } : undefined;
await client.connect(new StdioClientTransport({ command, args, env }));

async function call(name, input = {}, options = {}) {
  say((await client.callTool({ name, arguments: input }, undefined, options)).content[0].text);
}

const STEPS = {
  ping: () => client.ping(),
  list: async () => say((await client.listTools()).tools.length),
  read: async () => say((await client.readResource({ uri: "notes://all" })).contents[0].text),
  note: (text) => call("note", { text }),
  together: (texts) => Promise.all(texts.split("+").map((text) => call("note", { text }))),
  work: () => call("work", {}, { onprogress: ({ message }) => say(message) }),
  consult(text = reply) {
    reply = text;
    return call("consult");
  },
  cancel() {
    const stop = new AbortController();
    return call("hang", {}, { signal: stop.signal, onprogress: () => stop.abort("enough") });
  },
  async save(name) {
    await call("save", { name });
    say((await import("node:fs")).readFileSync(name, "utf8"));
  },
};

for (const step of steps.split(",")) {
  const [name, argument] = step.split("=");
  try {
    await (STEPS[name] ?? (() => call(name)))(argument);
  } catch (error) {
    say(error.message);
  }
}
await client.close();
