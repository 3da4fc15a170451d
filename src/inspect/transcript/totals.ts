import { toolCallsIn } from "../../model/conversation.ts";
import type { Step, Totals } from "../../model/transcript.ts";

export function totalsOf(steps: readonly Step[]): Totals {
  return steps
    .flatMap(({ turns }) => turns)
    .map(({ reply, cost, whyUnpriced }) => ({
      turns: 1,
      toolCalls: toolCallsIn(reply.blocks).length,
      usage: usageBy((kind) => reply.usage?.[kind] ?? 0),
      cost,
      unpriced: whyUnpriced ? 1 : 0,
    }))
    .reduce(addTotals, { turns: 0, toolCalls: 0, usage: usageBy(() => 0), cost: undefined, unpriced: 0 });
}

export function addTotals(one: Totals, other: Totals): Totals {
  return {
    turns: one.turns + other.turns,
    toolCalls: one.toolCalls + other.toolCalls,
    usage: usageBy((kind) => one.usage[kind] + other.usage[kind]),
    cost: other.cost === undefined ? one.cost : (one.cost ?? 0) + other.cost,
    unpriced: one.unpriced + other.unpriced,
  };
}

function usageBy(count: (kind: keyof Totals["usage"]) => number): Totals["usage"] {
  return {
    input: count("input"),
    output: count("output"),
    cached: count("cached"),
    cacheWritten: count("cacheWritten"),
    reasoning: count("reasoning"),
  };
}
