import type { Block } from "../../model/conversation.ts";
import { contentBlocks, otherBlock, plainText, textBlocks } from "../blocks.ts";
import type { Fields } from "../fields.ts";

/** The content of a message, in any of OpenAI's APIs. */
export function openAiContent(content: unknown): Block[] {
  return contentBlocks(content, partBlocks);
}

function partBlocks(part: Fields): Block[] {
  if (typeof part.text === "string") return textBlocks(part.text);
  if (typeof part.transcript === "string" && part.transcript !== "") return textBlocks(part.transcript);
  if (part.type === "refusal") return textBlocks(part.refusal);
  // Mistral's reasoning.
  if (part.type === "thinking") return textBlocks(plainText(openAiContent(part.thinking)), "reasoning");
  return [otherBlock(part.type, part)];
}
