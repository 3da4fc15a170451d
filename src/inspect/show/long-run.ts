// Reading all of a very long run takes many seconds, and holding it takes hundreds of megabytes. So it is shown as it is read, and
// what is known only at the end comes last.
import { glance, readStart } from "../../format/glance.ts";
import { bytesSource, readInstance } from "../../format/reader.ts";
import type { Codecs } from "../../model/codecs.ts";
import { formatDuration } from "../../model/duration.js";
import type { ByteSource } from "../../model/files.ts";
import { formatCommand, table } from "../../model/layout.ts";
import type { Line } from "../../model/printable.ts";
import type { Summary } from "../../model/summary.ts";
import type { Watch } from "../../model/watch.ts";
import { counted } from "../../model/wording.ts";
import { withOrdinaryEndings } from "../ordinary-endings.ts";
import { describeOutcome } from "../outcome.ts";
import { transcribeInParts } from "../transcript/in-parts.ts";
import { transcribe } from "../transcript/transcript.ts";
import { callsLines, closingLines, factLines, listedCalls, oddityLines } from "./transcript-lines.ts";

const LONG_FILE_BYTES = 32 * 1024 * 1024;
/** A large file with fewer calls holds a few large bodies, and is quick to read. */
const MANY_CALLS = 500;
const OPENING_BYTES = 1024 * 1024;
const OPENING_CALLS = 20;
const FACTS_FOLLOW: Line = [
  { text: "This run is long, so its other facts and its odd spots follow the last call.", style: "faint" },
];

export function isLongRun(source: ByteSource, codecs: Codecs): boolean {
  const isLarge = source.size > LONG_FILE_BYTES && readStart(source) !== undefined;
  return isLarge && (glance(source, codecs)?.summary.calls ?? MANY_CALLS) >= MANY_CALLS;
}

/** `take` resolves to false once nobody reads on. */
export async function showLongRun(
  source: ByteSource,
  codecs: Codecs,
  name: string,
  watch: Watch,
  take: (lines: Iterable<Line>) => Promise<boolean>,
): Promise<void> {
  const { lines, lastCall } = await opening(source, codecs, name);
  const unread = new AbortController();
  const give = async (some: Iterable<Line>): Promise<void> => {
    if (!(await take(some))) unread.abort();
    unread.signal.throwIfAborted();
  };
  let [routine, spare] = [0, 0];
  try {
    await give(lines);
    const overview = await transcribeInParts(source, codecs, name, {
      watch,
      onPart({ run, calls, transcript }): Promise<void> {
        const { listed, unlisted } = listedCalls(calls);
        [routine, spare] = [routine + unlisted.routine, spare + unlisted.spare];
        return give(
          callsLines(
            run,
            transcript,
            listed.filter(({ seq }) => seq > lastCall),
          ),
        );
      },
    });
    const { run, calls } = overview;
    await give([
      "",
      ...factLines(run, overview, calls),
      ...oddityLines(overview),
      ...closingLines(run, overview, { routine, spare }),
    ]);
  } catch (error) {
    if (!unread.signal.aborted) throw error;
  }
}

/** The first screen, from the two ends of the file. */
async function opening(source: ByteSource, codecs: Codecs, name: string): Promise<{ lines: Line[]; lastCall: number }> {
  const run = withOrdinaryEndings(await readInstance(bytesSource(source.read(0, OPENING_BYTES)), codecs, name), codecs);
  const underWay = run.calls.findIndex(({ finished }) => !finished);
  const calls = run.calls.slice(0, Math.min(underWay < 0 ? run.calls.length : underWay, OPENING_CALLS));
  const summary = glance(source, codecs)?.summary;
  const ending = summary && `${describeOutcome(run.start, summary.exit)} after ${formatDuration(summary.duration)}`;
  const facts = [
    ["command", formatCommand(run.start.command) || "none"],
    ...(ending
      ? [
          ["ended", ending],
          ["totals", totalsIn(summary)],
        ]
      : []),
  ];
  const lines = [
    ...table(facts),
    FACTS_FOLLOW,
    ...callsLines(run, await transcribe(run, codecs), listedCalls(calls).listed),
  ];
  return { lines, lastCall: calls.length };
}

function totalsIn({ calls, turns, oddities }: Summary): string {
  const oddSpots = Object.values(oddities).reduce((sum, count) => sum + count, 0);
  return [counted(calls, "call"), counted(turns, "model turn"), counted(oddSpots, "odd spot")].join(", ");
}
