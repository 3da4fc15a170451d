import { EXPORT_OPTIONS, exportInPieces } from "../../api/export-run.ts";
import { counted } from "../../model/wording.ts";
import type { Command } from "../command.ts";
import { flagsOf } from "../flags.ts";
import { usageError } from "../parse.ts";

export const command: Command = {
  name: "export",
  usage: "FILE --format har|otlp [-o OUT]",
  summary: "Write a run as HAR, or as OpenTelemetry spans",
  examples: ["export run.instance --format har -o run.har", "export run.instance --format otlp -o spans.json"],
  files: "<FILE>",
  flags: flagsOf(EXPORT_OPTIONS),

  async run(args, { terminal, print }) {
    const output = args.text("output") === "-" ? undefined : args.text("output");
    if (output === "") throw usageError(command, "-o needs a file name");
    const options = args.options(EXPORT_OPTIONS, { output, onWarning: print.warning });
    const calls = await exportInPieces(args.file, options, async (pieces) => {
      for (const piece of pieces) if (!(await terminal.stdout.write(piece))) break;
    });
    if (output) await print.result([`${output}: exported ${counted(calls, "call")}`]);
    return 0;
  },
};
