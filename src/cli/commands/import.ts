import { counted } from "../../model/wording.ts";
import { importHar } from "../../modes/import-har.ts";
import type { Command } from "../command.ts";
import { usageError } from "../parse.ts";
import { REDACT_FLAG } from "../redact-flag.ts";

export const command: Command = {
  name: "import",
  usage: "FILE.har -o OUT [options]",
  summary: "Make an instance of the traffic in a HAR file",
  examples: ["import session.har -o session.instance"],
  files: [1, 1],
  flags: [
    { name: "output", short: "o", value: "FILE", help: "Where to write the instance, which must not exist" },
    { name: "keep-secrets", help: "Don't redact credentials" },
    REDACT_FLAG,
  ],

  async run(args, { runtime, print }) {
    const output = args.text("output");
    if (!output) throw usageError(command, "import needs a file to write: give -o OUT");
    const { id, calls, replaced, caveats } = await importHar(runtime, args.file, {
      output,
      keepSecrets: args.has("keep-secrets"),
      redact: args.list("redact"),
      onWarning: (message) => print.warning(message),
    });
    for (const caveat of caveats) print.warning(caveat);
    await print.result([
      `${output}: imported ${counted(calls, "call")}, replaced ${counted(replaced, "secret")}, ${id}`,
    ]);
    return 0;
  },
};
