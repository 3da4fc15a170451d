// Reading all of a very long run takes many seconds. Its first screen is therefore made from the two ends of its file.
import { glance } from "../../format/glance.ts";
import { bytesSource, readInstance } from "../../format/reader.ts";
import type { Codecs } from "../../model/codecs.ts";
import { formatDuration } from "../../model/duration.js";
import type { ByteSource } from "../../model/files.ts";
import { formatCommand, table } from "../../model/layout.ts";
import type { Line } from "../../model/printable.ts";
import { counted } from "../../model/wording.ts";
import { withoutRoutine } from "../../protocols/protocols.ts";
import { withOrdinaryEndings } from "../ordinary-endings.ts";
import { describeOutcome } from "../outcome.ts";
import { transcribe } from "../transcript/transcript.ts";
import { callsLines, ownCalls } from "./transcript-lines.ts";

const LONG_FILE_BYTES = 32 * 1024 * 1024;
/** A large file with fewer calls holds a few large bodies, and is quick to read. */
const MANY_CALLS = 500;
const READ_BYTES = 1024 * 1024;
const MOST_CALLS = 20;

export interface Opening {
  readonly lines: readonly Line[];
  /** The last call that the lines cover. */
  readonly lastCall: number;
}

/** Undefined for a run that isn't long, or has no summary. Nothing in it has been checked against the file's id yet. */
export async function openingOf(source: ByteSource, codecs: Codecs, name: string): Promise<Opening | undefined> {
  const { start, summary } = (source.size > LONG_FILE_BYTES && glance(source, codecs)) || {};
  if (!start || !summary || summary.calls < MANY_CALLS) return undefined;
  const beginning = withOrdinaryEndings(
    await readInstance(bytesSource(source.read(0, READ_BYTES)), codecs, name),
    codecs,
  );
  const underWay = beginning.calls.findIndex(({ finished }) => !finished);
  const lastCall = Math.min(underWay < 0 ? beginning.calls.length : underWay, MOST_CALLS);
  const listed = withoutRoutine(ownCalls(beginning)).filter(({ seq }) => seq <= lastCall);
  const oddSpots = Object.values(summary.oddities).reduce((sum, count) => sum + count, 0);
  const totals = [counted(summary.calls, "call"), counted(summary.turns, "model turn"), counted(oddSpots, "odd spot")];
  const lines = [
    ...table([
      ["command", formatCommand(start.command) || "none"],
      ["ended", `${describeOutcome(start, summary.exit)} after ${formatDuration(summary.duration)}`],
      ["totals", totals.join(", ")],
    ]),
    [{ text: "This run is long, so its other facts and its odd spots follow the last call.", style: "faint" } as const],
    ...callsLines(beginning, await transcribe(beginning, codecs), listed),
  ];
  return { lines, lastCall };
}
