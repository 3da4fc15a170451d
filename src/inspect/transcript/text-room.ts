import type { TurnTexts } from "../../llm/run-decoder.ts";
import type { Block, ChatMessage } from "../../model/conversation.ts";

/** Characters. */
const ROOM = 16_000_000;
/** A shorter text takes no more room than the means to read it again. */
const SHORTEST_LEFT = 200;

type Again = () => TurnTexts;

/** A block whose text is decoded again whenever it is read. Its other members are copied onto it. */
class LeftBlock {
  readonly #again: Again;
  /** Which of the turn's messages it is in. Undefined in the reply. */
  readonly #message: number | undefined;
  readonly #place: number;

  constructor(again: Again, message: number | undefined, place: number) {
    this.#again = again;
    this.#message = message;
    this.#place = place;
  }

  get text(): string {
    const { messages, reply } = this.#again();
    const block = (this.#message === undefined ? reply : messages[this.#message])?.blocks[this.#place];
    return block && "text" in block ? block.text : "";
  }
}

/**
 * Bounds the memory of a transcript's texts. Once they have filled their room, each further one stays in the file. A transcript can
 * therefore be read only while its file is open, and whoever keeps a block for longer takes a `plainBlock` of it.
 */
export class TextRoom {
  #left = ROOM;

  /** `position` is the message's among those of the turn that `again` decodes. */
  message(message: ChatMessage, again: Again, position: number): ChatMessage {
    const blocks = this.blocks(message.blocks, again, position);
    return blocks === message.blocks ? message : { role: message.role, blocks };
  }

  /** Without `message`, they are the reply's. */
  blocks(blocks: readonly Block[], again: Again, message?: number): readonly Block[] {
    if (this.#takes(blocks.reduce((size, block) => size + ("text" in block ? block.text.length : 0), 0))) return blocks;
    return blocks.map((block, place) => {
      if (!("text" in block) || block.text.length < SHORTEST_LEFT) return block;
      const { text: _, ...rest } = block;
      return Object.assign(new LeftBlock(again, message, place), rest);
    });
  }

  /** For the last of the system prompts. */
  system(systems: string[], again: Again): void {
    if (!this.#takes(systems.at(-1)?.length ?? 0))
      Object.defineProperty(systems, systems.length - 1, { enumerable: true, get: () => again().system });
  }

  #takes(characters: number): boolean {
    if (characters < SHORTEST_LEFT) return true;
    this.#left -= characters;
    return this.#left >= 0;
  }
}
