import type { TurnTexts } from "../../llm/run-decoder.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { Block, ChatMessage, Conversation } from "../../model/conversation.ts";
import { remembered } from "../../model/remembered.ts";
import { keyFor } from "../../model/strings.ts";
import type { Turn } from "../../model/transcript.ts";
import { Pool } from "./pool.ts";
import { TextRoom } from "./text-room.ts";

/** What a turn lost or changed of the turn before it. */
export interface ContextChange {
  /** Earlier messages that are gone. */
  readonly missing: number;
  /** New messages that stand among the earlier ones. */
  readonly inserted: number;
  readonly systemChanged: boolean;
}

export interface Placed {
  readonly turn: Turn;
  readonly change: ContextChange | undefined;
}

interface Earlier extends Pick<Turn, "thread" | "system" | "context"> {
  /** A key for each block of its reply. */
  readonly replied: readonly string[];
  readonly isCompacting: boolean;
  readonly seq: number;
  readonly part: number;
  /** The turn whose context the provider kept, and put before this one's. */
  readonly kept: Earlier | undefined;
}

interface Link {
  readonly earlier: Earlier;
  /** Where, in the new context, the earlier turn's messages end. */
  readonly end: number;
}

/** Sorts model calls into conversations, though sub-agents interleave and old messages are dropped. */
export class Threads {
  readonly #codecs: Codecs;
  /** A message that is sent again has the same blocks, so each is spelled out only once. */
  readonly #blockKey = remembered((block: Block) => {
    const { text, ...rest } = { text: "", ...block };
    return JSON.stringify([rest, keyFor(this.#codecs, text)]);
  });
  readonly messages = new Pool<ChatMessage>(({ role, blocks }) =>
    keyFor(this.#codecs, role + blocks.map(this.#blockKey).join()),
  );
  readonly systems = new Pool<string>((text) => keyFor(this.#codecs, text));
  readonly toolsets = new Pool<Conversation["tools"]>((tools) => keyFor(this.#codecs, JSON.stringify(tools)));
  readonly #indexOfMessage = remembered((message: ChatMessage) => this.messages.indexOf(message));
  readonly #room = new TextRoom();
  /** The latest turn for each: a piece of its reply, the id of its reply or stored conversation, and the last message that it sent. */
  readonly #byReplyPiece = new Map<string, Earlier>();
  readonly #byReplyId = new Map<string, Earlier>();
  readonly #byLastMessage = new Map<number, Earlier>();
  #threads = 0;

  constructor(codecs: Codecs) {
    this.#codecs = codecs;
  }

  /** With `again`, the turn's texts may be left in the file. */
  place(seq: number, part: number, conversation: Conversation, again?: () => TurnTexts): Placed {
    const { system: systemText, messages, continues, joins, reply, period, cost, whyUnpriced } = conversation;
    const { sent, system, toolset } = this.#pooled(conversation, again);
    const keptAs = joins ?? continues;
    const kept = keptAs === undefined ? undefined : this.#byReplyId.get(keptAs);
    const resent = kept || joins !== undefined ? undefined : this.#linkOf(messages, sent, system);
    const link = kept ? { earlier: kept, end: 0 } : resent;
    // A program that has lost its connection sends again all that the provider had kept for it.
    const past = resent ? withKept(resent.earlier) : [];
    const before = past.flatMap(({ context }) => expand(context));
    const fresh = positionsOutside(sent, before);
    const replied = new Set((kept ? [kept] : past).flatMap((earlier) => earlier.replied));
    const isNews = (position: number): boolean => !link || !this.#isEcho(messages[position], replied);
    const thread = link?.earlier.thread ?? ++this.#threads;
    const context = compress(sent);
    const said = { replied: reply.blocks.map(this.#pieceKey), isCompacting: reply.blocks.some(isCompaction) };
    this.#remember({ seq, part, kept, thread, system, context, ...said }, reply, sent.at(-1), joins);
    const turn = {
      thread,
      previous: link?.earlier.seq,
      ...(link?.earlier.part && { previousPart: link.earlier.part }),
      ...(period && { period }),
      system,
      toolset,
      context,
      continues,
      contextCharacters: messages.reduce((size, message) => size + charactersIn(message), systemText.length),
      added: fresh.filter(isNews).map((position) => sent[position] ?? 0),
      reply: { ...reply, blocks: this.#room.blocks(reply.blocks, again) },
      cost,
      whyUnpriced,
    };
    // Dropping what a compaction has summed up is what it is for.
    if (!link || kept || link.earlier.isCompacting) return { turn, change: undefined };
    const missing = before.length - (sent.length - fresh.length);
    const inserted = fresh.filter((position) => position < link.end && isNews(position)).length;
    return { turn, change: { missing, inserted, systemChanged: past.every((earlier) => earlier.system !== system) } };
  }

  /** The numbers of a turn's messages, system prompt and tools. */
  #pooled(turn: Conversation, again?: () => TurnTexts): { sent: number[]; system: number; toolset: number } {
    const [{ values }, knownSystems, knownToolsets] = [
      this.messages,
      this.systems.values.length,
      this.toolsets.values.length,
    ];
    const sent = turn.messages.map((message, position) => {
      const known = values.length;
      const index = this.#indexOfMessage(message);
      if (index === known) values[index] = this.#room.message(message, again, position);
      return index;
    });
    const [system, toolset] = [this.systems.indexOf(turn.system), this.toolsets.indexOf(turn.tools)];
    if (system === knownSystems) this.#room.last(this.systems.values, "system", turn.system.length, again);
    if (toolset === knownToolsets)
      this.#room.last(this.toolsets.values, "tools", JSON.stringify(turn.tools).length, again);
    return { sent, system, toolset };
  }

  /** The turn whose reply, or whose whole context, comes latest in these messages. */
  #linkOf(messages: readonly ChatMessage[], sent: readonly number[], system: number): Link | undefined {
    const present = new Set(sent);
    for (let position = sent.length - 1; position >= 0; position--) {
      const asked = this.#byLastMessage.get(sent[position] ?? -1);
      if (asked?.system === system && expand(asked.context).every((index) => present.has(index)))
        return { earlier: asked, end: position + 1 };
      const { role, blocks = [] } = messages[position] ?? {};
      for (const block of role === "assistant" ? blocks : []) {
        const exact = this.#byReplyPiece.get(this.#pieceKey(block));
        const earlier = exact ?? this.#byReplyPiece.get(this.#keyWithoutId(block));
        // Unrelated conversations give the same short replies, but not the same tool call ids.
        const isUnique = block.kind === "tool-call" ? block.id !== undefined : isCompaction(block) && block.text !== "";
        if (earlier && ((exact && isUnique) || expand(earlier.context).some((index) => present.has(index))))
          return { earlier, end: position };
      }
    }
    return undefined;
  }

  #remember(
    turn: Earlier,
    { id, blocks }: Conversation["reply"],
    lastMessage: number | undefined,
    joins: string | undefined,
  ): void {
    // What such a turn sent is only the end of its context, and another conversation may begin with the same words.
    const isPartial = turn.kept !== undefined || joins !== undefined;
    if (lastMessage !== undefined && !isPartial) this.#byLastMessage.set(lastMessage, turn);
    if (joins !== undefined) this.#byReplyId.set(joins, turn);
    if (id !== undefined) this.#byReplyId.set(id, turn);
    for (const [at, block] of blocks.entries())
      if (isSpoken(block) || isCompaction(block)) this.#byReplyPiece.set(turn.replied[at] ?? "", turn);
  }

  /** Whether a message only hands a reply back to the model. Programs drop or reshape the rest of a reply, such as reasoning. */
  #isEcho(message: ChatMessage | undefined, replied: ReadonlySet<string>): boolean {
    if (message?.role !== "assistant") return false;
    return message.blocks.every(
      (block) => !isSpoken(block) || replied.has(this.#pieceKey(block)) || replied.has(this.#keyWithoutId(block)),
    );
  }

  readonly #pieceKey = (block: Block): string => {
    if (block.kind === "tool-call") return `call ${block.name} ${block.id ?? ""}`;
    return keyFor(this.#codecs, `${isCompaction(block) ? "compaction" : block.kind} ${block.text.trim()}`);
  };

  /** Gemini may give a tool call no id, and Gemini CLI then makes one up. */
  #keyWithoutId(block: Block): string {
    return block.kind === "tool-call" ? `call ${block.name} ` : this.#pieceKey(block);
  }
}

function withKept(last: Earlier): Earlier[] {
  const turns: Earlier[] = [];
  for (let turn: Earlier | undefined = last; turn; turn = turn.kept) turns.push(turn);
  return turns;
}

function isCompaction(block: Block): boolean {
  return block.kind === "other" && block.type === "compaction";
}

function isSpoken(block: Block): boolean {
  return block.kind === "tool-call" || (block.kind === "text" && block.text.trim() !== "");
}

function charactersIn({ blocks }: ChatMessage): number {
  return blocks.reduce((size, block) => size + (block.kind === "tool-call" ? block.arguments : block.text).length, 0);
}

/** A message that is sent twice now, and was sent once before, is new the second time. */
function positionsOutside(sent: readonly number[], before: readonly number[]): number[] {
  const unclaimed = new Map<number, number>();
  for (const index of before) unclaimed.set(index, (unclaimed.get(index) ?? 0) + 1);
  return [...sent.keys()].filter((position) => {
    const index = sent[position] ?? 0;
    const count = unclaimed.get(index) ?? 0;
    unclaimed.set(index, count - 1);
    return count <= 0;
  });
}

function compress(indexes: readonly number[]): Turn["context"] {
  const runs: [number, number][] = [];
  for (const index of indexes) {
    const run = runs.at(-1);
    if (run && run[0] + run[1] === index) run[1]++;
    else runs.push([index, 1]);
  }
  // A list that was pushed to has room for many more, and there is one for each turn.
  return runs.slice();
}

function expand(context: Turn["context"]): number[] {
  const indexes: number[] = [];
  for (const [start, count] of context) for (let offset = 0; offset < count; offset++) indexes.push(start + offset);
  return indexes;
}
