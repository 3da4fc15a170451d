import type { Codecs } from "../model/codecs.ts";
import type { Summary } from "../model/summary.ts";
import type { FileLog } from "../modes/file-log.ts";

/** Reading back takes about 20 µs for each frame, and the file has no seal meanwhile. */
const MOST_FRAMES = 2_000_000;
/** Whoever has asked a run to stop waits only a few seconds before killing it. */
const MOST_FRAMES_WHEN_STOPPED = 150_000;

/** Worked out from the file once the program has ended, so that no call pays for it. Never throws. */
export async function closingSummary(
  log: Pick<FileLog, "written" | "frames"> & Partial<Pick<FileLog, "loss">>,
  codecs: Codecs,
  wasStopped = false,
): Promise<Summary | undefined> {
  try {
    const source = log.written();
    if (!source || log.loss || log.frames > (wasStopped ? MOST_FRAMES_WHEN_STOPPED : MOST_FRAMES)) return undefined;
    const { summarizeFile } = await import("../inspect/summarize.ts");
    return (await summarizeFile(source, codecs, "the run")).summary;
  } catch {
    // The run is whole without it, and a listing works it out again.
    return undefined;
  }
}
