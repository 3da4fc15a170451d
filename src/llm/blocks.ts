import type { Block, ChatMessage, Conversation } from "../model/conversation.ts";
import { remembered } from "../model/remembered.ts";
import { JsonNumber } from "../model/request-view.ts";
import { type Fields, fieldsOf, isFields, listOf, soleObject, spelled, stringOf } from "./fields.ts";

const MAX_DESCRIPTION = 2000;
/** Members that hold bytes, or that come and go between turns. */
const UNTOLD = /^(?:type|id|status|data|bytes|blob|file_data|signature|thought_?signature|encrypted_\w+)$/i;
const CACHE_MARKER = /cache_(?:control|breakpoint)$/;
const BASE64 = /^[A-Za-z0-9+/_=\r\n-]{200}/;
const DATA_URL = /^data:([^;,]{0,100})[^,]{0,100},/;

export function textBlocks(value: unknown, kind: "text" | "reasoning" = "text"): Block[] {
  const text = stringOf(value);
  return text === undefined ? [] : [{ kind, text }];
}

/** Content that is a string, or a list of strings and parts. */
export function contentBlocks(content: unknown, read: (part: Fields) => Block[]): Block[] {
  const parts: unknown[] = Array.isArray(content) ? content : [content];
  return parts.flatMap((part) => (isFields(part) ? read(part) : textBlocks(part)));
}

export function toolCall(id: unknown, name: unknown, input: unknown, isFreeText = false): Block {
  const call = { ...present({ id: stringOf(id) }), name: spelled(name), arguments: spelled(input ?? {}) };
  return { kind: "tool-call", ...call, ...(isFreeText && { freeText: true }) };
}

export function toolResult(call: { id?: unknown; name?: unknown }, content: readonly Block[], isError = false): Block {
  const names = present({ id: stringOf(call.id), name: stringOf(call.name) });
  return { kind: "tool-result", ...names, text: plainText(content), isError };
}

/** Describes a part by its JSON, without the bytes in it. */
export function otherBlock(type: unknown, part: unknown): Block {
  const json = JSON.stringify(part ?? {}, (key, value: unknown) => {
    if (value instanceof JsonNumber) return value.text;
    if (value === null || (typeof value === "string" && BASE64.test(value))) return undefined;
    if (CACHE_MARKER.test(key) || (typeof value === "string" && UNTOLD.test(key))) return undefined;
    return typeof value === "string" ? (DATA_URL.exec(value)?.[1] ?? value) : value;
  });
  const text = json === undefined || json === "{}" ? "" : json;
  const shown = text.length > MAX_DESCRIPTION ? `${text.slice(0, MAX_DESCRIPTION)}…` : text;
  return { kind: "other", type: stringOf(type) ?? "unknown", text: shown };
}

export function plainText(blocks: readonly Block[]): string {
  const lines = blocks.map((block) => {
    if (block.kind === "other") return `[${block.type}] ${block.text}`.trimEnd();
    return block.kind === "tool-call" ? `${block.name}(${block.arguments})` : block.text;
  });
  return lines.join("\n");
}

/** Some APIs have the user hand in tool results. Such a message is the tool's. */
export function chatMessage(role: unknown, blocks: readonly Block[]): ChatMessage {
  if (role === "system" || role === "developer") return { role: "system", blocks };
  if (role === "assistant" || role === "model") return { role: "assistant", blocks };
  const onlyResults = blocks.length > 0 && blocks.every(({ kind }) => kind === "tool-result");
  return { role: onlyResults ? "tool" : "user", blocks };
}

/** For an API whose messages are a `role` and a `content`. A message that is sent again is read only once. */
export function messageReader(read: (part: Fields) => Block[]): (message: Fields) => ChatMessage {
  return remembered(({ role, content }: Fields) => chatMessage(role, contentBlocks(content, read)));
}

/** For an API that gives each part of a reply as an item of its own: the model's messages in a row become one. */
export function joinedReplies(pieces: readonly ChatMessage[]): ChatMessage[] {
  const messages: { role: ChatMessage["role"]; blocks: Block[] }[] = [];
  for (const { role, blocks } of pieces) {
    const last = messages.at(-1);
    if (role === "assistant" && last?.role === role) for (const block of blocks) last.blocks.push(block);
    else messages.push({ role, blocks: [...blocks] });
  }
  return messages;
}

/** A tool that the provider runs itself may have only a type. */
export function declaredTools(declarations: unknown): Conversation["tools"] {
  return listOf(declarations).map(({ name, server_label, mcp_server_name, type, description, ...rest }) => ({
    name: spelled(name ?? server_label ?? mcp_server_name ?? type),
    description: stringOf(description) ?? "",
    ...present({
      parameters: spelled(schemaOf(rest)) || undefined,
      // Anthropic calls a function `custom`.
      type: type === "function" || (type === "custom" && schemaOf(rest)) ? undefined : stringOf(type),
    }),
  }));
}

/** Under the names of OpenAI and Ollama, Anthropic, Bedrock and Gemini. */
function schemaOf(tool: Fields): unknown {
  return (
    tool.parameters ??
    tool.input_schema ??
    fieldsOf(tool.inputSchema).json ??
    tool.parametersJsonSchema ??
    tool.parameters_json_schema
  );
}

/** Arguments that were streamed as text and come back as an object in the next request: they must read the same. */
export function streamedInput(json: string): unknown {
  return (/^\s*\{.*\}\s*$/s.test(json) ? soleObject(json) : undefined) ?? json;
}

/** Without the members that are undefined. */
export function present<T extends object>(members: T): { [Key in keyof T]?: Exclude<T[Key], undefined> } {
  const entries = Object.entries(members).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries) as { [Key in keyof T]?: Exclude<T[Key], undefined> };
}

/** Makes one block of each run of streamed text or reasoning. */
export function joinedTexts(pieces: readonly Block[]): Block[] {
  const blocks: Block[] = [];
  for (const piece of pieces) {
    const last = blocks.at(-1);
    if ((piece.kind === "text" || piece.kind === "reasoning") && last?.kind === piece.kind) {
      blocks[blocks.length - 1] = { kind: piece.kind, text: last.text + piece.text };
    } else blocks.push(piece);
  }
  return blocks;
}
