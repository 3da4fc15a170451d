import { withLaterResult } from "../../llm/mcp.ts";
import { mcpOverHttp } from "../../llm/mcp-over-http.ts";
import { type Reading, RunDecoder } from "../../llm/run-decoder.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { Run } from "../../model/run.ts";
import type { Oddity, Step, Transcript } from "../../model/transcript.ts";
import { ordinaryRefusals, withOrdinaryEndings } from "../ordinary-endings.ts";
import { callOddities } from "./call-oddities.ts";
import { Threads } from "./threads.ts";
import { totalsOf } from "./totals.ts";
import { contextOddities, replyOddities, socketOddities } from "./turn-oddities.ts";

/** `textsOnly` is for a search, and saves it time: the transcript then has no token counts, costs or odd spots. */
export async function transcribe(run: Run, codecs: Codecs, { textsOnly = false } = {}): Promise<Transcript> {
  const { calls, start } = withOrdinaryEndings(run, codecs);
  const mcp = mcpOverHttp(calls, codecs);
  const refusals = ordinaryRefusals(calls, mcp);
  const threads = new Threads(codecs);
  const steps: Step[] = [];
  const ofTurns: Oddity[] = [];
  const decoder = new RunDecoder({ calls, start }, codecs, { textsOnly });
  for (const call of calls) {
    const { seq } = call;
    // A gateway's own response would count a model's tokens twice, and the start-up's would count in every run.
    const reading: Reading = call.request.role ? { turns: [] } : await decoder.read(call);
    const { answers, unanswered = [], errors = [] } = reading;
    const tool = reading.tool && withLaterResult(reading.tool, call, mcp.get(seq));
    const turns = reading.turns.map((conversation, part) => {
      const { turn, change } = threads.place(seq, part, conversation, reading.again);
      if (change) ofTurns.push(...contextOddities(seq, turn, change));
      return turn;
    });
    const rest = turns.length > 0 ? unanswered.map((message) => threads.messages.indexOf(message)) : [];
    const step: Step = {
      seq,
      turns,
      tool,
      ...(answers && { answers }),
      ...(rest.length > 0 && { unanswered: rest }),
      ...(refusals.has(seq) && { isProbe: true }),
    };
    steps.push(step);
    for (const oddity of socketOddities(step, errors)) ofTurns.push(oddity);
  }
  const messages = threads.messages.values;
  const oddities = textsOnly
    ? []
    : [...callOddities(calls, steps, mcp, codecs), ...replyOddities(steps, messages), ...ofTurns];
  return {
    steps,
    messages,
    systems: threads.systems.values,
    toolsets: threads.toolsets.values,
    oddities: oddities.sort((a, b) => noticedAt(a) - noticedAt(b)),
    totals: totalsOf(steps),
  };
}

/** The call at which it became a fact. */
export function noticedAt({ calls: [first = 0, second = first] }: Oddity): number {
  return second;
}
