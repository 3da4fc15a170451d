import type { Block, ChatMessage, Conversation, Reply } from "../../model/conversation.ts";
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
  readonly turn: Omit<Turn, "cost">;
  readonly change: ContextChange | undefined;
}

interface Earlier extends Pick<Turn, "thread" | "system" | "context" | "reply"> {
  readonly seq: number;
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
  /** The latest turn for each: a piece of its reply, its reply's id, and the last message that it sent. */
  readonly #byReplyPiece = new Map<string, Earlier>();
  readonly #byReplyId = new Map<string, Earlier>();
  readonly #byLastMessage = new Map<number, Earlier>();
  #threads = 0;

  place(seq: number, { system: systemText, tools, messages, continues, reply }: Conversation): Placed {
    const sent = messages.map((message) => this.messages.indexOf(message));
    const system = this.systems.indexOf(systemText);
    const kept = continues === undefined ? undefined : this.#byReplyId.get(continues);
    const link = kept ? { earlier: kept, end: 0 } : this.#linkOf(messages, sent, system);
    const before = link && !kept ? expand(link.earlier.context) : [];
    const fresh = positionsOutside(sent, before);
    const isNews = (position: number): boolean => !link || !isEcho(messages[position], link.earlier.reply);
    const thread = link?.earlier.thread ?? ++this.#threads;
    const context = compress(sent);
    this.#remember({ seq, thread, system, context, reply }, sent.at(-1));
    const turn = {
      thread,
      previous: link?.earlier.seq,
      system,
      toolset: this.toolsets.indexOf(tools),
      context,
      continues,
      contextCharacters: messages
        .flatMap(({ blocks }) => blocks)
        .reduce((size, block) => size + textOf(block).length, systemText.length),
      added: fresh.filter(isNews).map((position) => sent[position] ?? 0),
      reply,
    };
    if (!link || kept) return { turn, change: undefined };
    const missing = before.length - (sent.length - fresh.length);
    const inserted = fresh.filter((position) => position < link.end && isNews(position)).length;
    return { turn, change: { missing, inserted, systemChanged: system !== link.earlier.system } };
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
        const earlier = this.#byReplyPiece.get(pieceKey(block));
        // Unrelated conversations give the same short replies, but not the same tool call ids.
        const isUnique = block.kind === "tool-call" && block.id !== undefined;
        if (earlier && (isUnique || expand(earlier.context).some((index) => present.has(index))))
          return { earlier, end: position };
      }
    }
    return undefined;
  }

  #remember(turn: Earlier, lastMessage: number | undefined): void {
    if (lastMessage !== undefined) this.#byLastMessage.set(lastMessage, turn);
    if (turn.reply.id !== undefined) this.#byReplyId.set(turn.reply.id, turn);
    for (const block of turn.reply.blocks) if (isSpoken(block)) this.#byReplyPiece.set(pieceKey(block), turn);
  }
}

/** Whether a message only hands a reply back to the model. Programs drop or reshape the rest of a reply, such as reasoning. */
function isEcho(message: ChatMessage | undefined, reply: Reply): boolean {
  if (message?.role !== "assistant") return false;
  const keys = new Set(reply.blocks.map(pieceKey));
  return message.blocks.every((block) => !isSpoken(block) || keys.has(pieceKey(block)));
}

function isSpoken(block: Block): boolean {
  return block.kind === "tool-call" || (block.kind === "text" && block.text.trim() !== "");
}

function pieceKey(block: Block): string {
  return block.kind === "tool-call" ? `call ${block.name} ${block.id ?? ""}` : `${block.kind} ${block.text.trim()}`;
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
