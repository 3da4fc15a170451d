import { FileBatch } from "../../api/batch.ts";
import { report } from "../../api/report.ts";
import { errorsJson, exitCodeAfter, watchingBatch } from "../batch.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";

export const command: Command = {
  name: "report",
  usage: "FILE|FOLDER... [options]",
  summary: "Write Markdown about a run, to paste into an issue",
  examples: ["report runs/task-1841.instance > issue.md"],
  files: "<...PATH>",
  flags: flagsOf({}, JSON_FLAG),

  async run(args, { print }) {
    const batch = new FileBatch(args.files, watchingBatch(print));
    const written = batch.each(async (file) => ({ file, markdown: await report(file, { onWarning: print.warning }) }));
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
