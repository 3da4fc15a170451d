import { SIGN_OPTIONS, sign } from "../../api/sign.ts";
import { errorsJson, exitCodeAfter, watchingBatch } from "../batch.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";
import { usageError } from "../parse.ts";

export const command: Command = {
  name: "sign",
  usage: "--key KEY PATH...",
  summary: "Add your signature to runs",
  examples: ["sign --key ~/.ssh/id_ed25519 runs"],
  files: "<...PATH>",
  flags: flagsOf(SIGN_OPTIONS, JSON_FLAG),

  async run(args, { terminal, print }) {
    const key = args.text("key");
    if (!key) throw usageError(command, "sign needs a key: give --key KEY");
    const { fingerprint, runs, errors } = await sign(args.files, {
      ...args.options(SIGN_OPTIONS),
      ...watchingBatch(print),
      key,
      interactive: terminal.stdinIsTerminal,
      onResult({ file, added }, fingerprint): void {
        if (!args.has("json"))
          void print.result([`${file}: ${added ? "" : "already "}signed with the key ${fingerprint}`]);
      },
    });
    if (args.has("json")) await print.json({ fingerprint, runs, errors: errorsJson(errors) });
    return exitCodeAfter(errors);
  },
};
