import { type PartSize, type RunOutline, readParts } from "../../format/read-parts.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { ByteSource } from "../../model/files.ts";
import type { Call, Run } from "../../model/run.ts";
import type { Oddity, Step, Transcript } from "../../model/transcript.ts";
import type { Watch } from "../../model/watch.ts";
import { withOrdinaryEndings } from "../ordinary-endings.ts";
import { addTotals, totalsOf } from "./totals.ts";
import { noticedAt, transcribe } from "./transcript.ts";

export interface TranscribedPart {
  readonly run: Run;
  /** The part's own. */
  readonly calls: readonly Call[];
  /** Its steps are at their calls' places in the whole run, with nothing at the others. */
  readonly transcript: Transcript;
}

export type Overview = RunOutline & Pick<Transcript, "totals" | "oddities">;

interface Reading {
  readonly watch?: Watch;
  readonly size?: PartSize;
  onPart?(part: TranscribedPart): Promise<void>;
}

/**
 * Goes through a run in bounded memory. One that fits in a part gets just what `transcribe` gives. In a longer one, a call is
 * compared only with those of its part and that one's margins, so an odd spot that spans more is missed.
 */
export async function transcribeInParts(
  source: ByteSource,
  codecs: Codecs,
  name: string,
  reading: Reading = {},
): Promise<Overview> {
  let totals = totalsOf([]);
  const oddities: Oddity[] = [];
  const numbering = new ThreadNumbering();
  const outline = await readParts(source, codecs, name, reading, async ({ run: recorded, own }) => {
    const run = withOrdinaryEndings(recorded, codecs);
    const transcript = await transcribe(run, codecs);
    totals = addTotals(totals, totalsOf(transcript.steps.filter(({ seq }) => own.has(seq))));
    for (const oddity of transcript.oddities) if (own.has(noticedAt(oddity))) oddities.push(oddity);
    if (!reading.onPart) return;
    const steps: Step[] = [];
    for (const step of numbering.renumbered(transcript.steps)) steps[step.seq - 1] = step;
    await reading.onPart({
      run,
      calls: run.calls.filter(({ seq }) => own.has(seq)),
      transcript: { ...transcript, steps },
    });
  });
  return { ...outline, totals, oddities };
}

/** Each part counts its conversations from 1. One that has a turn in the part before too keeps the number that it had there. */
class ThreadNumbering {
  #bySeq = new Map<number, number>();
  #count = 0;

  renumbered(steps: readonly Step[]): Step[] {
    const numbers = new Map<number, number>();
    for (const { seq, turns } of steps) {
      const [turn, known] = [turns[0], this.#bySeq.get(seq)];
      if (turn && known !== undefined) numbers.set(turn.thread, known);
    }
    const numberOf = (thread: number): number => {
      if (!numbers.has(thread)) numbers.set(thread, ++this.#count);
      return numbers.get(thread) ?? 0;
    };
    const result = steps.map((step) => ({
      ...step,
      turns: step.turns.map((turn) => ({ ...turn, thread: numberOf(turn.thread) })),
    }));
    this.#bySeq = new Map(result.flatMap(({ seq, turns: [turn] }) => (turn ? [[seq, turn.thread]] : [])));
    return result;
  }
}
