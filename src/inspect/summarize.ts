import type { Codecs } from "../model/codecs.ts";
import { endingIn } from "../model/events.ts";
import type { Run } from "../model/run.ts";
import type { Summary } from "../model/summary.ts";
import { transcribe } from "./transcript/transcript.ts";

export async function summarize(run: Run, codecs: Codecs): Promise<Summary> {
  const { calls, exit, events } = run;
  const { totals, oddities } = await transcribe(run, codecs);
  const counts: Record<string, number> = {};
  for (const { kind } of oddities) counts[kind] = (counts[kind] ?? 0) + 1;
  return {
    calls: calls.length,
    duration: exit?.time ?? events.reduce((latest, { time }) => Math.max(latest, time), 0),
    exit: exit && {
      ...endingIn(exit),
      timedOut: exit.timedOut,
      ...(exit.stopped && { stopped: true }),
    },
    turns: totals.turns,
    inputTokens: totals.usage.input,
    outputTokens: totals.usage.output,
    cost: totals.cost,
    ...(totals.cost !== undefined && totals.unpriced > 0 && { unpriced: totals.unpriced }),
    oddities: counts,
  };
}
