import { counted } from "../../model/wording.ts";
import { redactFile } from "../../modes/redact-file.ts";
import type { Command } from "../command.ts";
import { usageError } from "../parse.ts";

export const command: Command = {
  name: "redact",
  usage: "FILE [--match REGEX]... -o OUT",
  summary: "Copy a run without its secrets",
  examples: ["redact run.instance --match 'cus_[A-Za-z0-9]+' -o clean.instance"],
  files: [1, 1],
  flags: [
    { name: "match", value: "REGEX", repeatable: true, help: "Also replace what this matches" },
    { name: "output", short: "o", value: "FILE", help: "Where to write the copy, which must not exist" },
  ],

  async run(args, { runtime, print }) {
    const output = args.text("output");
    if (!output) throw usageError(command, "redact needs a file to write: give -o OUT");
    const onWarning = (message: string): void => print.warning(message);
    const { id, replaced } = await redactFile(runtime, args.file, { output, match: args.list("match"), onWarning });
    await print.result([`${output}: replaced ${counted(replaced, "secret")}, ${id ?? "unfinished"}`]);
    return 0;
  },
};
