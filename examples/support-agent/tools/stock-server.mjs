#!/usr/bin/env node
// An MCP server over stdio. The stock is random, so a repeated answer can only come from a recording.
import { randomInt } from "node:crypto";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const server = new Server({ name: "stock", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: [{ name: "count_stock", inputSchema: { type: "object", properties: { title: { type: "string" } } } }],
}));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => ({
  content: [{ type: "text", text: `${randomInt(100, 1000)} copies of ${params.arguments.title}` }],
}));
await server.connect(new StdioServerTransport());
