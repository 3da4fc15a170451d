import { IMPORT_OPTIONS, importHar } from "../../api/import-har.ts";
import { counted } from "../../model/wording.ts";
import type { Command } from "../command.ts";
import { flagsOf } from "../flags.ts";
import { usageError } from "../parse.ts";

export const command: Command = {
  name: "import",
  usage: "FILE.har -o OUT [options]",
  summary: "Make an instance of the traffic in a HAR file",
  examples: ["import session.har -o session.instance"],
  files: "<FILE>",
  flags: flagsOf(IMPORT_OPTIONS),

  async run(args, { print }) {
    const output = args.text("output");
    if (!output) throw usageError(command, "import needs a file to write: give -o OUT");
    const options = args.options(IMPORT_OPTIONS, { output, onWarning: print.warning });
    const { id, calls, replaced, caveats } = await importHar(args.file, options);
    for (const caveat of caveats) print.warning(caveat);
    await print.result([
      `${output}: imported ${counted(calls, "call")}, replaced ${counted(replaced, "secret")}, ${id}`,
    ]);
    return 0;
  },
};
