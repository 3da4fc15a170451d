import type { TurnTexts } from "../../llm/run-decoder.ts";
import type { Block, ChatMessage } from "../../model/conversation.ts";
import { CodeInstancesError } from "../../model/errors.ts";

/** Characters. */
const ROOM = 16_000_000;
/** Of what can't be decoded again, as on a WebSocket. A tool call's arguments are held in three forms, and count three times. */
const MOST_HELD = 192_000_000;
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
  #held = 0;

  /** `position` is the message's among those of the turn that `again` decodes. Without that, its texts are held. */
  message(message: ChatMessage, again: Again | undefined, position: number): ChatMessage {
    const blocks = this.blocks(message.blocks, again, position);
    return blocks === message.blocks ? message : { role: message.role, blocks };
  }

  /** Without `message`, they are the reply's. */
  blocks(blocks: readonly Block[], again: Again | undefined, message?: number): readonly Block[] {
    let characters = 0;
    for (const block of blocks) {
      if (block.kind === "tool-call") this.#hold(3 * block.arguments.length);
      else characters += block.text.length;
    }
    if (!again) this.#hold(characters);
    if (!again || this.#takes(characters)) return blocks;
    return blocks.map((block, place) => {
      if (!("text" in block) || block.text.length < SHORTEST_LEFT) return block;
      const { text: _, ...rest } = block;
      return Object.assign(new LeftBlock(again, message, place), rest);
    });
  }

  /** For the last of the system prompts or of the lists of tools, which has so many characters. */
  last<Key extends "system" | "tools">(
    values: TurnTexts[Key][],
    key: Key,
    characters: number,
    again: Again | undefined,
  ): void {
    if (!again) this.#hold(characters);
    else if (!this.#takes(characters))
      Object.defineProperty(values, values.length - 1, { enumerable: true, get: () => again()[key] });
  }

  #hold(characters: number): void {
    this.#held += characters;
    if (this.#held > MOST_HELD)
      throw new CodeInstancesError(
        "limit",
        "the run's tool calls and WebSocket conversations are too large to hold for reading",
      );
  }

  #takes(characters: number): boolean {
    if (characters < SHORTEST_LEFT) return true;
    this.#left -= characters;
    return this.#left >= 0;
  }
}
