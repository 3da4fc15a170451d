import type { Codecs } from "../model/codecs.ts";
import type { Summary } from "../model/summary.ts";
import type { FileLog } from "../modes/file-log.ts";

/** Reading a run back takes about 200 bytes of memory for each frame. Past this, it could end the recorder before the seal. */
const MOST_FRAMES = 2_000_000;

/** Worked out from the file once the program has ended, so that no call pays for it. Never throws. */
export async function closingSummary(
  log: Pick<FileLog, "written" | "frames"> & Partial<Pick<FileLog, "loss">>,
  codecs: Codecs,
): Promise<Summary | undefined> {
  try {
    const source = log.written();
    if (!source || log.loss || log.frames > MOST_FRAMES) return undefined;
    const [{ readInstance }, { summarize }] = await Promise.all([
      import("../format/reader.ts"),
      import("../inspect/summarize.ts"),
    ]);
    return await summarize(await readInstance(source, codecs, "the run"), codecs);
  } catch {
    // The run is whole without it, and a listing works it out again.
    return undefined;
  }
}
