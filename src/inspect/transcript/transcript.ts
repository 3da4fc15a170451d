import { loadPricer } from "../../llm/cost.ts";
import { decodeCall } from "../../llm/decode-call.ts";
import { withLaterResult } from "../../llm/mcp.ts";
import { mcpOverHttp } from "../../llm/mcp-over-http.ts";
import type { Codecs } from "../../model/codecs.ts";
import { toolCallsIn, type Usage } from "../../model/conversation.ts";
import type { Run } from "../../model/run.ts";
import type { Oddity, Step, Totals, Transcript } from "../../model/transcript.ts";
import { withOrdinaryEndings } from "../ordinary-endings.ts";
import { callOddities } from "./call-oddities.ts";
import { Threads } from "./threads.ts";
import { contextOddities, replyOddities } from "./turn-oddities.ts";

export async function transcribe(run: Run, codecs: Codecs): Promise<Transcript> {
  const { calls, start } = withOrdinaryEndings(run, codecs);
  const mcp = mcpOverHttp(calls, codecs);
  const threads = new Threads();
  const steps: Step[] = [];
  const ofContext: Oddity[] = [];
  let price: Awaited<ReturnType<typeof loadPricer>> | undefined;
  for (const call of calls) {
    const { seq } = call;
    // A gateway's own response would count a model's tokens twice, and the start-up's would count in every run.
    const decoded = call.request.role ? undefined : decodeCall(call, codecs);
    if (decoded?.kind !== "model") {
      steps.push({ seq, turns: [], tool: decoded && withLaterResult(decoded, call, mcp.get(seq)) });
      continue;
    }
    price ??= await loadPricer();
    const { turn, change } = threads.place(seq, decoded);
    steps.push({ seq, turns: [{ ...turn, cost: price(turn.reply, new Date(start.startedAt + call.request.time)) }] });
    if (change) ofContext.push(...contextOddities(seq, turn, change));
  }
  const messages = threads.messages.values;
  const oddities = [...(await callOddities(calls, steps, mcp)), ...replyOddities(steps, messages), ...ofContext];
  // By the call at which each became a fact.
  const noticedAt = ({ calls: [first = 0, second = first] }: Oddity): number => second;
  return {
    steps,
    messages,
    systems: threads.systems.values,
    toolsets: threads.toolsets.values,
    oddities: oddities.sort((a, b) => noticedAt(a) - noticedAt(b)),
    totals: totalsOf(steps),
  };
}

function totalsOf(steps: readonly Step[]): Totals {
  const turns = steps.flatMap((step) => step.turns);
  const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);
  const tokens = (kind: keyof Usage): number => sum(turns.map(({ reply }) => reply.usage?.[kind] ?? 0));
  const costs = turns.flatMap(({ cost }) => cost ?? []);
  return {
    turns: turns.length,
    toolCalls: sum(turns.map(({ reply }) => toolCallsIn(reply.blocks).length)),
    usage: {
      input: tokens("input"),
      output: tokens("output"),
      cached: tokens("cached"),
      cacheWritten: tokens("cacheWritten"),
      reasoning: tokens("reasoning"),
    },
    cost: costs.length > 0 ? sum(costs) : undefined,
    unpriced: turns.filter(({ cost, reply }) => cost === undefined && reply.usage).length,
  };
}
