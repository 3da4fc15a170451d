import type { Block, ToolUse } from "../model/conversation.ts";
import type { Call } from "../model/run.ts";
import { contentBlocks, otherBlock, plainText, textBlocks } from "./blocks.ts";
import { errorText, interruption, reportedError } from "./call-error.ts";
import { type Fields, fieldsOf, isFields, spelled, stringOf } from "./fields.ts";
import { answerTo, type McpPart } from "./mcp-over-http.ts";
import type { Payloads } from "./payloads.ts";

export function isToolUse({ jsonrpc, method, params }: Fields): boolean {
  return jsonrpc === "2.0" && method === "tools/call" && stringOf(fieldsOf(params).name) !== undefined;
}

export function decodeToolUse(call: Call, request: Fields, payloads: Payloads): ToolUse {
  const params = fieldsOf(request.params);
  const continues = ("inputResponses" in params || "requestState" in params) && ({ continues: true } as const);
  const asked = {
    kind: "tool",
    name: spelled(params.name),
    arguments: spelled(params.arguments ?? {}),
    ...continues,
  } as const;
  const answer = answerTo(request, payloads.objects);
  if (isFields(answer?.result)) {
    const { content, structuredContent, isError } = answer.result;
    const text = plainText(contentBlocks(content, partBlocks)) || spelled(structuredContent);
    return {
      ...asked,
      result: content === undefined ? text || spelled(answer.result) : text,
      isError: isError === true,
    };
  }
  const error = errorText(answer?.error) ?? reportedError(call, payloads);
  return { ...asked, result: error, isError: (error ?? interruption(call)) !== undefined };
}

/** With its result, if that came on the stream of another call. */
export function withLaterResult(tool: ToolUse, call: Call, part: McpPart | undefined): ToolUse {
  if (part?.kind !== "message" || !part.answer || part.answeredAt === undefined) return tool;
  return decodeToolUse(call, part.message, { objects: [part.answer], streamed: true, text: "" });
}

function partBlocks(part: Fields): Block[] {
  const text = part.type === "text" ? part.text : fieldsOf(part.resource).text;
  return typeof text === "string" ? textBlocks(text) : [otherBlock(part.type, part)];
}
