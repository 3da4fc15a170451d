import { REDACT_OPTIONS, redact } from "../../api/redact.ts";
import { counted } from "../../model/wording.ts";
import type { Command } from "../command.ts";
import { flagsOf } from "../flags.ts";
import { usageError } from "../parse.ts";

export const command: Command = {
  name: "redact",
  usage: "FILE [--match REGEX]... -o OUT",
  summary: "Copy a run without its secrets",
  examples: ["redact run.instance --match 'cus_[A-Za-z0-9]+' -o clean.instance"],
  files: "<FILE>",
  flags: flagsOf(REDACT_OPTIONS),

  async run(args, { print }) {
    const output = args.text("output");
    if (!output) throw usageError(command, "redact needs a file to write: give -o OUT");
    const { id, replaced } = await redact(
      args.file,
      args.options(REDACT_OPTIONS, { output, onWarning: print.warning }),
    );
    await print.result([`${output}: replaced ${counted(replaced, "secret")}, ${id ?? "unfinished"}`]);
    return 0;
  },
};
