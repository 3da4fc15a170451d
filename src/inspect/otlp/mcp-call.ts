import { fieldsOf, spelled, stringOf } from "../../llm/fields.ts";
import type { McpMessage } from "../../llm/mcp-over-http.ts";
import { headerValue } from "../../model/http.ts";
import type { Call } from "../../model/run.ts";
import { isQuestion, lastAnswers } from "../../protocols/mcp/mcp-call.ts";
import { textAt } from "../../protocols/mcp/messages.ts";
import { rpcOutcome } from "../rpc-outcome.ts";
import type { Span } from "./encoding.ts";

/** The protocol has named this span already. A JSON-RPC error's type is its code. */
export function stdioSpan(call: Call, plain: Span): Span {
  if (call.request.kind !== "open") return plain;
  const { code } = rpcOutcome(call, undefined);
  const message = code && textAt(lastAnswers({ ...call, request: call.request })[0], "error", "message");
  return {
    ...plain,
    kind: isQuestion(call.request) ? "server" : "client",
    error: code === undefined ? plain.error : { type: code, message },
  };
}

/** The program's answers to the server have no method, and stay plain HTTP. */
export function httpMessageSpan(call: Call, part: McpMessage, plain: Span): Span {
  const { message, answer, answeredAt } = part;
  const { method, code } = rpcOutcome(call, part);
  if (!method) return plain;
  const params = fieldsOf(message.params);
  const target = method === "tools/call" || method === "prompts/get" ? stringOf(params.name) : undefined;
  const header = (name: string): string | undefined =>
    headerValue(call.request.headers, name) ?? headerValue(call.response?.headers ?? [], name);
  const rpcError = code && { type: code, message: stringOf(fieldsOf(answer?.error).message) };
  return {
    ...plain,
    name: target ? `${method} ${target}` : method,
    end: Math.max(plain.end, answeredAt ?? 0),
    // A stream that broke did no harm if the answer came on the next.
    error: rpcError || (answeredAt === undefined ? plain.error : undefined),
    attributes: {
      "mcp.method.name": method,
      "mcp.session.id": header("mcp-session-id"),
      "mcp.protocol.version":
        header("mcp-protocol-version") ??
        (method === "initialize" ? stringOf(fieldsOf(answer?.result).protocolVersion) : undefined),
      "mcp.resource.uri": method.includes("resources/") ? stringOf(params.uri) : undefined,
      "gen_ai.prompt.name": method === "prompts/get" ? target : undefined,
      "jsonrpc.request.id": spelled(message.id) || undefined,
      "rpc.response.status_code": code || undefined,
      "network.transport": "tcp",
      "network.protocol.name": "http",
      ...plain.attributes,
    },
  };
}
