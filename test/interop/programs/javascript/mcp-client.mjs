// Usage: mcp-client.mjs NODE URL…. The SDK starts the tool server with a scrubbed environment.
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...urls] = process.argv.slice(2);
const client = new Client({ name: "agent", version: "1.0.0" });
const args = [fileURLToPath(new URL("mcp-server.mjs", import.meta.url))];
await client.connect(new StdioClientTransport({ command, args }));
for (const url of urls) {
  const { content } = await client.callTool({ name: "file_ticket", arguments: { url } });
  console.log(JSON.stringify(content[0].text));
}
await client.close();
