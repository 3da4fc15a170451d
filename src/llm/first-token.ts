import type { Block } from "../model/conversation.ts";
import type { Call } from "../model/run.ts";

/** A block that was only opened says nothing yet. */
export function hasContent(blocks: readonly Block[]): boolean {
  return blocks.some((block) => block.kind === "tool-call" || block.kind === "other" || block.text !== "");
}

/**
 * Milliseconds from the request to the chunk that completes the first content. Searching the body's prefixes works
 * alike for every framing and compression; they double in length, since content comes early.
 */
export function firstTokenTime(call: Call, blocksIn: (chunks: number) => readonly Block[]): number | undefined {
  const chunks = call.events.filter((event) => event.kind === "data" && event.side === "response");
  let [tooFew, enough] = [0, chunks.length];
  while (enough - tooFew > 1) {
    const count = Math.min(tooFew * 2 + 1, (tooFew + enough) >> 1);
    if (hasContent(blocksIn(count))) enough = count;
    else tooFew = count;
  }
  const chunk = chunks[enough - 1];
  return chunk && Math.round((chunk.time - call.request.time) * 1000) / 1000;
}
