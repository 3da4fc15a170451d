// Usage: mcp-remote-server.mjs PORT. Serves one tool over each of MCP's remote transports. Every answer is new.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { WebSocketServer } from "ws";

async function serve(transport, { withProgress = true } = {}) {
  const server = new Server({ name: "tickets", version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [] }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { requestId, sendNotification }) => {
    const progress = { progressToken: params._meta.progressToken, progress: 1, message: randomUUID() };
    if (withProgress) await sendNotification({ method: "notifications/progress", params: progress });
    // This id is the ticket's, and only happens to equal the request's.
    return { content: [], structuredContent: { id: requestId, name: params.name, token: randomUUID() } };
  });
  await server.connect(transport);
  return transport;
}

const transports = {};
const http = createServer(async (request, response) => {
  const kind = request.url.split(/[/?]/)[1];
  if (kind === "sse") transports.messages = await serve(new SSEServerTransport("/messages", response));
  else if (kind === "messages") await transports.messages.handlePostMessage(request, response);
  else if (request.method === "GET") response.writeHead(405).end();
  else {
    const options = { sessionIdGenerator: randomUUID, enableJsonResponse: kind === "json" };
    transports[kind] ??= await serve(new StreamableHTTPServerTransport(options), { withProgress: kind !== "json" });
    await transports[kind].handleRequest(request, response);
  }
});
new WebSocketServer({ server: http }).on("connection", (socket) => {
  const transport = { start: async () => {}, send: async (message) => socket.send(JSON.stringify(message)) };
  socket.on("message", (data) => transport.onmessage(JSON.parse(data)));
  void serve(transport);
});
http.listen(Number(process.argv[2]), "127.0.0.1", () => console.log("ready"));
