import type { Codecs } from "../model/codecs.ts";
import { endingIn } from "../model/events.ts";
import type { ByteSource } from "../model/files.ts";
import type { Run } from "../model/run.ts";
import type { Summary } from "../model/summary.ts";
import { type Overview, transcribeInParts } from "./transcript/in-parts.ts";
import { transcribe } from "./transcript/transcript.ts";

export { loadPrices } from "../llm/run-decoder.ts";

/** For a run that is held whole. */
export async function summarize(run: Run, codecs: Codecs): Promise<Summary> {
  const lastTime = run.events.reduce((latest, { time }) => Math.max(latest, time), 0);
  return summaryOf({ ...(await transcribe(run, codecs)), run, calls: run.calls.length, lastTime });
}

/** In bounded memory, whatever the run's length. */
export async function summarizeFile(
  source: ByteSource,
  codecs: Codecs,
  name: string,
): Promise<Pick<Run, "id" | "start"> & { summary: Summary }> {
  const overview = await transcribeInParts(source, codecs, name);
  return { id: overview.run.id, start: overview.run.start, summary: summaryOf(overview) };
}

function summaryOf({ run: { exit }, calls, lastTime, totals, oddities }: Overview): Summary {
  const counts: Record<string, number> = {};
  for (const { kind } of oddities) counts[kind] = (counts[kind] ?? 0) + 1;
  return {
    calls,
    duration: exit?.time ?? lastTime,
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
