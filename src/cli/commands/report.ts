import { withRun } from "../../format/with-run.ts";
import { markdownReport } from "../../inspect/markdown-report.ts";
import { transcribe } from "../../inspect/transcript/transcript.ts";
import { Batch } from "../batch.ts";
import type { Command } from "../command.ts";
import { JSON_FLAG } from "../shared-flags.ts";

export const command: Command = {
  name: "report",
  usage: "FILE|FOLDER... [options]",
  summary: "Write Markdown about a run, to paste into an issue",
  examples: ["report runs/task-1841.instance > issue.md"],
  files: [1, Number.POSITIVE_INFINITY],
  flags: [JSON_FLAG],

  async run(args, context) {
    const { runtime, print } = context;
    const batch = new Batch(args.files, context);
    const write = (file: string): Promise<{ file: string; lines: string[] }> =>
      withRun(runtime, file, async (run) => {
        if (run.start.keptSecrets) print.warning(`${file} holds credentials: read the report before you share it`);
        return { file, lines: markdownReport(file, run, await transcribe(run, runtime.codecs)) };
      });
    const reports: unknown[] = [];
    let gap: string[] = [];
    for await (const { file, lines } of batch.each(write)) {
      if (args.has("json")) reports.push({ file, markdown: `${lines.join("\n")}\n` });
      else if (!(await print.result([...gap, ...lines]))) break;
      gap = [""];
    }
    if (args.has("json")) await print.json({ reports, errors: batch.errors });
    return batch.exitCode;
  },
};
