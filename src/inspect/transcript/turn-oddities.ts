import { canonicalJsonText } from "../../match/json-text.ts";
import { type Block, type ChatMessage, type ToolCall, toolCallsIn } from "../../model/conversation.ts";
import type { Oddity, Step, Turn } from "../../model/transcript.ts";
import { callNumbers, counted, shortened } from "../../model/wording.ts";
import type { ContextChange } from "./threads.ts";

export function contextOddities(
  seq: number,
  { previous = 0 }: Pick<Turn, "previous">,
  change: ContextChange,
): Oddity[] {
  const { missing, inserted, systemChanged } = change;
  const oddity = (kind: Oddity["kind"], what: string): Oddity => ({
    kind,
    calls: [previous, seq],
    message: `call ${seq} ${what}`,
  });
  const earlier = `${counted(missing, "message")} that call ${previous} sent`;
  return [
    ...(missing > 0 && inserted === 0 ? [oddity("context-dropped", `dropped ${earlier}`)] : []),
    ...(missing > 0 && inserted > 0 ? [oddity("context-rewritten", `rewrote ${earlier}`)] : []),
    ...(systemChanged ? [oddity("context-rewritten", `has another system prompt than call ${previous}`)] : []),
  ];
}

/** Looking at the screen again, or pressing the same key, is how a computer is used. */
const MEANT_TO_REPEAT = /^computer$/;

/** What is odd about the model's replies, and about the tools that it and the program called. */
export function replyOddities(steps: readonly Step[], messages: readonly ChatMessage[]): Oddity[] {
  const oddities: Oddity[] = [];
  const results = resultsAfter(steps, messages);
  const asked = new Repeats("the model called");
  const used = new Repeats("the program called the MCP tool");
  for (const { seq, turns, tool } of steps) {
    if (tool && !tool.continues) used.add(seq, tool);
    for (const [part, turn] of turns.entries()) {
      const place = turns.length > 1 ? `turn ${part + 1} of call ${seq}` : `call ${seq}`;
      const note = (kind: Oddity["kind"], message: string): unknown => oddities.push({ kind, calls: [seq], message });
      const { stop, blocks } = turn.reply;
      if (stop?.reason === "length") note("cut-off", `the reply in ${place} was cut off at the token limit`);
      // A reply that was called off, as when the user speaks, leaves its tool calls unfinished on purpose.
      for (const call of stop?.raw === "cancelled" ? [] : toolCallsIn(blocks)) {
        const subject = `the tool call ${shortened(call.name, 60)} in ${place}`;
        if (!MEANT_TO_REPEAT.test(call.name)) asked.add(seq, call);
        if (!call.freeText && call.arguments.trim() !== "" && canonicalJsonText(call.arguments) === undefined) {
          note("bad-arguments", `${subject} has arguments that aren't JSON`);
        }
        if (!results(call, turn)) note("no-tool-result", `${subject} got no result`);
      }
    }
  }
  return [...oddities, ...asked.oddities(), ...used.oddities()];
}

/** A call's first failed turn is told as the call's own failure. These are the other errors on a WebSocket. */
export function socketOddities({ seq, turns }: Step, errors: readonly string[]): Oddity[] {
  const ofTurns = turns.flatMap(({ reply }) => reply.error ?? []);
  return [...new Set([...ofTurns.slice(1), ...errors])].map((error) => ({
    kind: "failed",
    calls: [seq],
    message: `call ${seq} had an error: ${shortened(error, 160)}`,
  }));
}

/** Tells whether a tool call's result came after it: by its id, or where ids are lacking, by its name. */
function resultsAfter(
  steps: readonly Step[],
  messages: readonly ChatMessage[],
): (call: ToolCall, turn: Turn) => boolean {
  const [lastSent, order] = [new Map<string, number>(), new Map<Turn, number>()];
  const noteResults = (blocks: readonly Block[]): void => {
    for (const block of blocks) {
      if (block.kind !== "tool-result") continue;
      if (block.id) lastSent.set(`id ${block.id}`, order.size);
      lastSent.set(`${block.id ? "name" : "only name"} ${block.name ?? ""}`, order.size);
    }
  };
  const blocksOf = (indexes: readonly number[]): Block[] => indexes.flatMap((index) => messages[index]?.blocks ?? []);
  for (const { turns, unanswered = [] } of steps) {
    for (const turn of turns) {
      noteResults(blocksOf(turn.added));
      order.set(turn, order.size);
      // The provider ran the tool itself.
      noteResults(turn.reply.blocks);
    }
    noteResults(blocksOf(unanswered));
  }
  return ({ id, name }, turn) =>
    [id ? `id ${id}` : `name ${name}`, `only name ${name}`, "only name ", ...(id ? [] : ["name "])].some(
      (key) => (lastSent.get(key) ?? 0) > (order.get(turn) ?? 0),
    );
}

class Repeats {
  readonly #subject: string;
  readonly #uses = new Map<string, { readonly call: Pick<ToolCall, "name" | "arguments">; readonly seqs: number[] }>();

  constructor(subject: string) {
    this.#subject = subject;
  }

  add(seq: number, call: Pick<ToolCall, "name" | "arguments">): void {
    const key = `${call.name} ${canonicalJsonText(call.arguments) ?? call.arguments}`;
    if (!this.#uses.get(key)?.seqs.push(seq)) this.#uses.set(key, { call, seqs: [seq] });
  }

  oddities(): Oddity[] {
    return [...this.#uses.values()].flatMap(({ call, seqs }) => {
      const [calls, times] = [[...new Set(seqs)], seqs.length === 2 ? "twice" : `${seqs.length} times`];
      const message = `${this.#subject} ${shortened(call.name, 60)} ${times} with the same arguments, in ${callNumbers(calls)}: ${shortened(call.arguments, 100)}`;
      return seqs.length > 1 ? [{ kind: "repeated-tool-call" as const, calls, message }] : [];
    });
  }
}
