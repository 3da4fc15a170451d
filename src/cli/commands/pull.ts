import { PULL_OPTIONS, pull } from "../../api/pull.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";
import { usageError } from "../parse.ts";
import { watchingTransfer } from "../progress.ts";
import { withKeys } from "../with-keys.ts";

export const command: Command = {
  name: "pull",
  usage: "ADDRESS/ID [options]",
  summary: "Write a stored run to a file",
  examples: ["pull s3://bucket/team/b13fbb1f2fb2 -o run.instance"],
  files: "<RUN>",
  flags: flagsOf(PULL_OPTIONS, JSON_FLAG),

  async run(args, { print }) {
    if (args.text("output") === "-") throw usageError(command, "pull writes a file, and not to stdout");
    const pulled = await pull(args.file, args.options(PULL_OPTIONS, { onProgress: watchingTransfer(print) }));
    if (pulled.movedAside) print.message(`moved the earlier ${pulled.file} to ${pulled.movedAside}`);
    if (args.has("json")) await print.json(withKeys(pulled, { movedAside: "moved_aside" }));
    else print.message(`wrote ${pulled.file} (${pulled.id})`);
    return 0;
  },
};
