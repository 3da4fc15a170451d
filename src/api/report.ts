import { pathInside } from "../model/paths.ts";
import { printable } from "../model/printable.ts";
import type { Run } from "../model/run.ts";
import { idPrefixIn } from "../model/store-address.ts";
import { runtime } from "../runtime/runtime.ts";
import { withRun } from "../store/open-run.ts";
import { mayBeStoredRun } from "../store/reading.ts";
import { type Given, resolveOptions } from "./options/option.ts";
import { optionTable, READING } from "./options/shared.ts";
import { instancePath, type Path } from "./options/types.ts";
import { warnOfCredentials } from "./warn-of-credentials.ts";

export const REPORT_OPTIONS = optionTable({}, ...READING, "onWarning");

export interface ReportOptions extends Given<typeof REPORT_OPTIONS> {}

/** Markdown about a run, to paste into a bug report. */
export async function report(file: Path, options: ReportOptions = {}): Promise<string> {
  const settings = resolveOptions(REPORT_OPTIONS, options);
  const path = instancePath(file);
  const [{ markdownReport }, { transcribe }, { withOrdinaryEndings }] = await Promise.all([
    import("../inspect/markdown-report.ts"),
    import("../inspect/transcript/transcript.ts"),
    import("../inspect/ordinary-endings.ts"),
  ]);
  // Whoever reads the report may have another default store.
  const isBareId = idPrefixIn(path) !== undefined && mayBeStoredRun(runtime.files, path);
  const name = isBareId && settings.store !== undefined ? pathInside(settings.store, path) : path;
  async function write(recorded: Run): Promise<string> {
    const run = withOrdinaryEndings(recorded, runtime.codecs);
    warnOfCredentials(run, path, "report", settings.onWarning);
    const lines = markdownReport(name, run, await transcribe(run, runtime.codecs));
    return lines.map((line) => `${printable(line)}\n`).join("");
  }
  return withRun(runtime, path, write, settings);
}
