import type { Block, ChatMessage, Conversation } from "../../model/conversation.ts";
import type { Turn } from "../../model/transcript.ts";
import { Pool } from "./pool.ts";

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

interface Earlier extends Pick<Turn, "thread" | "system" | "context" | "reply"> {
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
  readonly messages = new Pool<ChatMessage>();
  readonly systems = new Pool<string>();
  readonly toolsets = new Pool<Conversation["tools"]>();
  /** The latest turn for each: a piece of its reply, the id of its reply or stored conversation, and the last message that it sent. */
  readonly #byReplyPiece = new Map<string, Earlier>();
  readonly #byReplyId = new Map<string, Earlier>();
  readonly #byLastMessage = new Map<number, Earlier>();
  #threads = 0;

  place(seq: number, part: number, conversation: Conversation): Placed {
    const { system: systemText, tools, messages, continues, joins, reply, period, cost, whyUnpriced } = conversation;
    const sent = messages.map((message) => this.messages.indexOf(message));
    const system = this.systems.indexOf(systemText);
    const keptAs = joins ?? continues;
    const kept = keptAs === undefined ? undefined : this.#byReplyId.get(keptAs);
    const resent = kept || joins !== undefined ? undefined : this.#linkOf(messages, sent, system);
    const link = kept ? { earlier: kept, end: 0 } : resent;
    // A program that has lost its connection sends again all that the provider had kept for it.
    const past = resent ? withKept(resent.earlier) : [];
    const before = past.flatMap(({ context }) => expand(context));
    const fresh = positionsOutside(sent, before);
    const replied = new Set((kept ? [kept] : past).flatMap((earlier) => earlier.reply.blocks.map(pieceKey)));
    const isNews = (position: number): boolean => !link || !isEcho(messages[position], replied);
    const thread = link?.earlier.thread ?? ++this.#threads;
    const context = compress(sent);
    this.#remember({ seq, part, kept, thread, system, context, reply }, sent.at(-1), joins);
    const turn = {
      thread,
      previous: link?.earlier.seq,
      ...(link?.earlier.part && { previousPart: link.earlier.part }),
      ...(period && { period }),
      system,
      toolset: this.toolsets.indexOf(tools),
      context,
      continues,
      contextCharacters: messages
        .flatMap(({ blocks }) => blocks)
        .reduce((size, block) => size + textOf(block).length, systemText.length),
      added: fresh.filter(isNews).map((position) => sent[position] ?? 0),
      reply,
      cost,
      whyUnpriced,
    };
    // Dropping what a compaction has summed up is what it is for.
    if (!link || kept || link.earlier.reply.blocks.some(isCompaction)) return { turn, change: undefined };
    const missing = before.length - (sent.length - fresh.length);
    const inserted = fresh.filter((position) => position < link.end && isNews(position)).length;
    return { turn, change: { missing, inserted, systemChanged: past.every((earlier) => earlier.system !== system) } };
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
        const exact = this.#byReplyPiece.get(pieceKey(block));
        const earlier = exact ?? this.#byReplyPiece.get(keyWithoutId(block));
        // Unrelated conversations give the same short replies, but not the same tool call ids.
        const isUnique = block.kind === "tool-call" ? block.id !== undefined : isCompaction(block) && block.text !== "";
        if (earlier && ((exact && isUnique) || expand(earlier.context).some((index) => present.has(index))))
          return { earlier, end: position };
      }
    }
    return undefined;
  }

  #remember(turn: Earlier, lastMessage: number | undefined, joins: string | undefined): void {
    // What such a turn sent is only the end of its context, and another conversation may begin with the same words.
    const isPartial = turn.kept !== undefined || joins !== undefined;
    if (lastMessage !== undefined && !isPartial) this.#byLastMessage.set(lastMessage, turn);
    if (joins !== undefined) this.#byReplyId.set(joins, turn);
    if (turn.reply.id !== undefined) this.#byReplyId.set(turn.reply.id, turn);
    for (const block of turn.reply.blocks)
      if (isSpoken(block) || isCompaction(block)) this.#byReplyPiece.set(pieceKey(block), turn);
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

/** Whether a message only hands a reply back to the model. Programs drop or reshape the rest of a reply, such as reasoning. */
function isEcho(message: ChatMessage | undefined, replied: ReadonlySet<string>): boolean {
  if (message?.role !== "assistant") return false;
  return message.blocks.every(
    (block) => !isSpoken(block) || replied.has(pieceKey(block)) || replied.has(keyWithoutId(block)),
  );
}

function isSpoken(block: Block): boolean {
  return block.kind === "tool-call" || (block.kind === "text" && block.text.trim() !== "");
}

function pieceKey(block: Block): string {
  if (block.kind === "tool-call") return `call ${block.name} ${block.id ?? ""}`;
  return `${isCompaction(block) ? "compaction" : block.kind} ${block.text.trim()}`;
}

/** Gemini may give a tool call no id, and Gemini CLI then makes one up. */
function keyWithoutId(block: Block): string {
  return block.kind === "tool-call" ? `call ${block.name} ` : pieceKey(block);
}

function textOf(block: Block): string {
  return block.kind === "tool-call" ? block.arguments : block.text;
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
  return runs;
}

function expand(context: Turn["context"]): number[] {
  const indexes: number[] = [];
  for (const [start, count] of context) for (let offset = 0; offset < count; offset++) indexes.push(start + offset);
  return indexes;
}
