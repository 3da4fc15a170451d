import type { Codecs } from "../model/codecs.ts";
import type { Summary } from "../model/summary.ts";
import type { FileLog } from "../modes/file-log.ts";

// Past any of these, reading the run back would hold up the recorder's exit and raise its memory.
const MAX_CALLS = 5000;
const MAX_FILE_BYTES = 16 * 1024 * 1024;
const MAX_BODY_BYTES = 256 * 1024 * 1024;

/** Worked out from the file once the program has ended, so that no call pays for it. Never throws. */
export async function closingSummary(
  log: Pick<FileLog, "written"> & Partial<Pick<FileLog, "loss">>,
  calls: number,
  codecs: Codecs,
): Promise<Summary | undefined> {
  try {
    const source = log.written();
    if (!source || log.loss || calls > MAX_CALLS || source.size > MAX_FILE_BYTES) return undefined;
    const [{ readInstance }, { summarize }] = await Promise.all([
      import("../format/reader.ts"),
      import("../inspect/summarize.ts"),
    ]);
    const run = await readInstance(source, codecs, "the run");
    const bodyBytes = run.events.reduce(
      (sum, event) => sum + (event.kind === "data" || event.kind === "message" ? event.bytes.size : 0),
      0,
    );
    return bodyBytes > MAX_BODY_BYTES ? undefined : await summarize(run, codecs);
  } catch {
    // The run is whole without it, and a listing works it out again.
    return undefined;
  }
}
