import { REPORT_OPTIONS, report } from "../../api/report.ts";
import { batchOf, errorsJson, exitCodeAfter } from "../batch.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";

export const command: Command = {
  name: "report",
  usage: "FILE|FOLDER... [options]",
  summary: "Write Markdown about a run, to paste into an issue",
  examples: ["report runs/task-1841.instance > issue.md"],
  files: "<...PATH>",
  flags: flagsOf(REPORT_OPTIONS, JSON_FLAG),

  async run(args, { print }) {
    const batch = await batchOf(args, print);
    const options = args.options(REPORT_OPTIONS, { onWarning: print.warning });
    const written = batch.each(async (file) => ({ file, markdown: await report(file, options) }));
    const reports: unknown[] = [];
    let gap: string[] = [];
    for await (const { file, markdown } of written) {
      if (args.has("json")) reports.push({ file, markdown });
      else if (!(await print.result([...gap, ...markdown.trimEnd().split("\n")]))) break;
      gap = [""];
    }
    if (args.has("json")) await print.json({ reports, errors: errorsJson(batch.errors) });
    return exitCodeAfter(batch.errors);
  },
};
