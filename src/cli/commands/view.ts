import { VIEW_OPTIONS, view } from "../../api/view.ts";
import { encodeUtf8 } from "../../model/bytes.ts";
import type { Command, Context } from "../command.ts";
import { flagsOf } from "../flags.ts";
import { usageError } from "../parse.ts";

export const command: Command = {
  name: "view",
  usage: "FILE [OTHER] [options]",
  summary: "Open a run, or two side by side, in a browser",
  examples: ["view runs/task-1841.instance", "view good.instance bad.instance -o diff.html"],
  files: "<FILE> [OTHER]",
  flags: flagsOf(VIEW_OPTIONS),

  async run(args, context) {
    const { print } = context;
    const given = args.text("output");
    if (given === "") throw usageError(command, "-o needs a file name");
    const output = given === "-" ? undefined : given;
    const other = args.files[1];
    // A single run is compared with nothing, so `--ignore` isn't read.
    const options = args.options(VIEW_OPTIONS, {
      other,
      output,
      onWarning: print.warning,
      ...(other === undefined && { ignore: [] }),
    });
    const { html, movedAside } = await view(args.file, options);
    if (movedAside) print.message(`moved the earlier ${output} to ${movedAside}`);
    if (given === "-") await print.bytes([encodeUtf8(html)]);
    else await print.result([output ?? (await open(html, context))]);
    return 0;
  },
};

/** The file stays, since the browser reads it after this process has ended. */
async function open(html: string, { runtime, print }: Context): Promise<string> {
  const path = runtime.files.temporaryFolder({ lasting: true }).write("run.html", html);
  if (!(await runtime.openBrowser(path))) print.message("no browser could be started; open this file in one:");
  return path;
}
