import type { Block } from "../model/conversation.ts";
import { plainText } from "./blocks.ts";
import { countOf, type Fields, listOf } from "./fields.ts";

export interface Choices {
  /** The pieces of the first choice, which is the reply. */
  readonly first: readonly Fields[];
  /** The first choice's, then one that describes each other choice: a program acts on one at most. */
  readonly blocks: readonly Block[];
}

/** `member` names the list in which each payload has a piece of some of the choices. */
export function readChoices(
  payloads: readonly Fields[],
  member: string,
  read: (pieces: readonly Fields[]) => Block[],
): Choices {
  const choices = new Map<number, Fields[]>();
  for (const payload of payloads) {
    for (const [position, piece] of listOf(payload[member]).entries()) {
      const index = countOf(piece.index) ?? position;
      const pieces = choices.get(index) ?? [];
      pieces.push(piece);
      choices.set(index, pieces);
    }
  }
  const [first = [], ...others] = [...choices].sort(([a], [b]) => a - b).map(([, pieces]) => pieces);
  const texts = others.map((pieces) => plainText(read(pieces))).filter(Boolean);
  return { first, blocks: [...read(first), ...texts.map((text): Block => ({ kind: "other", type: "choice", text }))] };
}
