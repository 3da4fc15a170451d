import type { Block, ChatMessage } from "../../model/conversation.ts";

/** Characters. */
const ROOM = 16_000_000;
/** A shorter text takes no more room than the means to read it again. */
const SHORTEST_LEFT = 200;

/** Where a block came from: how to decode its list again, and its place in that. */
const SOURCE = Symbol("source");
const PLACE = Symbol("place");
type LeftBlock = Block & { readonly [SOURCE]: () => readonly Block[]; readonly [PLACE]: number };

/** One getter serves every such block, so that each takes only a few bytes. */
const TEXT_FROM_FILE = {
  enumerable: true,
  get(this: LeftBlock): string {
    const block = this[SOURCE]()[this[PLACE]];
    return block && "text" in block ? block.text : "";
  },
};

/**
 * Bounds the memory of a transcript's texts. Once they have filled their room, each further one stays in the file, and is decoded
 * again whenever it is read. A transcript can therefore be read only while its file is open.
 */
export class TextRoom {
  #left = ROOM;

  /** `again` decodes the same blocks anew. */
  blocks(blocks: readonly Block[], again: () => readonly Block[]): readonly Block[] {
    if (this.#takes(blocks.reduce((size, block) => size + ("text" in block ? block.text.length : 0), 0))) return blocks;
    return blocks.map((block, place) => {
      if (!("text" in block) || block.text.length < SHORTEST_LEFT) return block;
      const { text: _, ...rest } = block;
      return Object.defineProperty({ ...rest, [SOURCE]: again, [PLACE]: place }, "text", TEXT_FROM_FILE) as LeftBlock;
    });
  }

  message(message: ChatMessage, again: () => ChatMessage | undefined): ChatMessage {
    const blocks = this.blocks(message.blocks, () => again()?.blocks ?? []);
    return blocks === message.blocks ? message : { role: message.role, blocks };
  }

  /** For the last text of a list. */
  last(texts: string[], again: () => string): void {
    if (!this.#takes(texts.at(-1)?.length ?? 0))
      Object.defineProperty(texts, texts.length - 1, { enumerable: true, get: again });
  }

  #takes(characters: number): boolean {
    if (characters < SHORTEST_LEFT) return true;
    this.#left -= characters;
    return this.#left >= 0;
  }
}
