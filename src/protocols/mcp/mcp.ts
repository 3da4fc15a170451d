import type { ByteCallHead } from "../../model/call-head.ts";
import { headerValue } from "../../model/http.ts";
import type { ByteCall } from "../../model/run.ts";
import type { Protocol } from "../protocol.ts";
import { description } from "./description.ts";
import { MCP_PROTOCOL } from "./mcp-call.ts";
import { McpRedaction } from "./redaction.ts";
import { answering } from "./replay/answering.ts";
import { views } from "./views.ts";

/** MCP over stdio, and any other JSON-RPC with a message on each line. Its calls are cut out of a kept command's. */
export const mcp: Protocol<ByteCallHead, ByteCall> = {
  name: MCP_PROTOCOL,
  wireFormats: [],
  answering,
  description,
  redaction: (redactor) => new McpRedaction(redactor),
  views,
  isSameStep: (recorded, live) =>
    "protocol" in live &&
    live.protocol === MCP_PROTOCOL &&
    headerValue(live.headers, "method") === headerValue(recorded.headers, "method"),
};
