// Usage: mcp-remote-client.mjs TRANSPORT URL [FIRST_ID] [skip]. Prints what the server's tool says, and its progress.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { WebSocketClientTransport } from "@modelcontextprotocol/sdk/client/websocket.js";
import { ProgressNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import WebSocket from "ws";

globalThis.WebSocket = WebSocket;
const [kind, url, firstId = "0", skip] = process.argv.slice(2);
const Transport = { sse: SSEClientTransport, socket: WebSocketClientTransport }[kind] ?? StreamableHTTPClientTransport;
const client = new Client({ name: "agent", version: "1.0.0" });
// As in a process that has made other requests before.
client._requestMessageId = Number(firstId);
await client.connect(new Transport(new URL(url)));
if (!skip) await client.listTools();
for (const name of ["first", "second"]) {
  const id = client._requestMessageId;
  // The SDK's own handler drops a report that it reads together with the answer, as it may on a fast connection.
  client.setNotificationHandler(ProgressNotificationSchema, ({ params }) => {
    if (params.progressToken === id) console.log(JSON.stringify(params.message));
  });
  const { structuredContent } = await client.callTool({ name }, undefined, { onprogress() {}, timeout: 8000 });
  console.log(JSON.stringify(structuredContent));
}
await client.close();
