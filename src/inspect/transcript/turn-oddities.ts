import { canonicalJsonText } from "../../match/json-text.ts";
import { type ChatMessage, type ToolCall, toolCallsIn } from "../../model/conversation.ts";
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

/** What is odd about the model's replies, and about the tools that it and the program called. */
export function replyOddities(steps: readonly Step[], messages: readonly ChatMessage[]): Oddity[] {
  const oddities: Oddity[] = [];
  const results = resultsAfter(steps, messages);
  const asked = new Repeats("the model called");
  const used = new Repeats("the program called the MCP tool");
  for (const {
    seq,
    turns: [turn],
    tool,
  } of steps) {
    if (tool && !tool.continues) used.add(seq, tool);
    if (turn?.reply.stop?.reason === "length") {
      oddities.push({
        kind: "cut-off",
        calls: [seq],
        message: `the reply in call ${seq} was cut off at the token limit`,
      });
    }
    for (const call of toolCallsIn(turn?.reply.blocks ?? [])) {
      const subject = `the tool call ${shortened(call.name, 60)} in call ${seq}`;
      asked.add(seq, call);
      if (call.arguments.trim() !== "" && canonicalJsonText(call.arguments) === undefined) {
        oddities.push({ kind: "bad-arguments", calls: [seq], message: `${subject} has arguments that aren't JSON` });
      }
      if (!results(call, seq))
        oddities.push({ kind: "no-tool-result", calls: [seq], message: `${subject} got no result` });
    }
  }
  return [...oddities, ...asked.oddities(), ...used.oddities()];
}

/** Tells whether a tool call's result was sent on a later turn: by its id, or where ids are lacking, by its name. */
function resultsAfter(
  steps: readonly Step[],
  messages: readonly ChatMessage[],
): (call: ToolCall, seq: number) => boolean {
  const lastSent = new Map<string, number>();
  for (const {
    seq,
    turns: [turn],
  } of steps) {
    for (const block of turn?.added.flatMap((index) => messages[index]?.blocks ?? []) ?? []) {
      if (block.kind !== "tool-result") continue;
      if (block.id) lastSent.set(`id ${block.id}`, seq);
      lastSent.set(`${block.id ? "name" : "only name"} ${block.name ?? ""}`, seq);
    }
  }
  return ({ id, name }, seq) =>
    [id ? `id ${id}` : `name ${name}`, `only name ${name}`, "only name ", ...(id ? [] : ["name "])].some(
      (key) => (lastSent.get(key) ?? 0) > seq,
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
