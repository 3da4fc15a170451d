import { isFields, spelled, stringOf } from "../llm/fields.ts";
import type { McpPart } from "../llm/mcp-over-http.ts";
import type { Call } from "../model/run.ts";
import { MCP_PROTOCOL } from "../protocols/mcp/mcp-call.ts";
import { descriptionOf, nameOf, protocolOf } from "../protocols/protocols.ts";

export interface RpcOutcome {
  /** Empty for an answer, and for a call that carries no message. */
  readonly method: string;
  /** That of its JSON-RPC error. */
  readonly code: string | undefined;
  /** Whether it got a result. */
  readonly isAnswered: boolean;
}

/** For an MCP call over either transport. */
export function rpcOutcome(call: Call, part: McpPart | undefined): RpcOutcome {
  if (part?.kind === "message") {
    const { error, result } = part.answer ?? {};
    const code = isFields(error) ? spelled(error.code) : undefined;
    return { method: stringOf(part.message.method) ?? "", code, isAnswered: result !== undefined };
  }
  if (part) return { method: "", code: undefined, isAnswered: false };
  const status = String(descriptionOf(call).result(call)?.status);
  return { method: nameOf(call).method, code: /^error (.+)/.exec(status)?.[1], isAnswered: status === "ok" };
}

export function isOverStdio({ request }: Call): boolean {
  return protocolOf(request).name === MCP_PROTOCOL;
}
