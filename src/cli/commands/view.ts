import { withRun } from "../../format/with-run.ts";
import { diffRuns } from "../../inspect/diff/diff.ts";
import { encodeUtf8 } from "../../model/bytes.ts";
import { formatCommand } from "../../model/layout.ts";
import type { Run } from "../../model/run.ts";
import type { Runtime } from "../../model/runtime.ts";
import { describeUnrecorded } from "../../model/unrecorded.ts";
import type { PageData, PageRun } from "../../viewer/page-data.ts";
import { pageHtml } from "../../viewer/page-html.ts";
import type { Arguments } from "../arguments.ts";
import type { Command, Context } from "../command.ts";
import { usageError } from "../parse.ts";

export const command: Command = {
  name: "view",
  usage: "FILE [OTHER] [options]",
  summary: "Open a run, or two side by side, in a browser",
  examples: ["view runs/task-1841.instance", "view good.instance bad.instance -o diff.html"],
  files: [1, 2],
  flags: [
    {
      name: "output",
      short: "o",
      value: "FILE",
      help: "Write the page to this file, or - for stdout, and open nothing",
    },
    { name: "ignore", value: "RULE", repeatable: true, help: "Leave this value out when comparing two runs" },
  ],

  async run(args, context) {
    const { runtime, print } = context;
    const output = args.text("output");
    if (output === "") throw usageError(command, "-o needs a file name");
    if (output && args.files.some((file) => isSameFile(file, output, runtime)))
      throw usageError(command, `-o ${output} is the run itself: give the page another name`);
    const html = await pageHtml(await pageData(args, context), runtime);
    if (output === "-") await print.bytes([encodeUtf8(html)]);
    else await print.result([output ? save(html, output, context) : await open(html, context)]);
    return 0;
  },
};

function isSameFile(a: string, b: string, { files }: Runtime): boolean {
  return [a, b].every((path) => files.kindOf(path) === "file") && files.realPath(a) === files.realPath(b);
}

async function pageData(args: Arguments, { runtime, print }: Context): Promise<PageData> {
  // The decoders and their price table are too heavy to load for `--help`.
  const { pageRun } = await import("../../viewer/page-run.ts");
  const { codecs } = runtime;
  const [first = "", second] = args.files;
  const shown = (run: Run, path: string): Promise<PageRun> => {
    const notes = run.events.flatMap((event) => (event.kind === "unrecorded" ? [describeUnrecorded(event)] : []));
    if (run.start.keptSecrets) print.warning(`${path} keeps its credentials, and so does the page`);
    const name = lastParts(path, second !== undefined && lastParts(first, 1) === lastParts(second, 1) ? 2 : 1);
    return pageRun(run, { name, command: formatCommand(run.start.command), notes: [...new Set(notes)] }, codecs);
  };
  return withRun<PageData>(runtime, first, async (a) => {
    if (second === undefined) return { runs: [await shown(a, first)] };
    return withRun<PageData>(runtime, second, async (b) => ({
      diff: await diffRuns(a, b, { codecs, ignore: args.list("ignore") }),
      runs: [await shown(a, first), await shown(b, second)],
    }));
  });
}

/** Two runs often have one name, in two folders. */
function lastParts(path: string, count: number): string {
  return path.split(/[/\\]/).slice(-count).join("/");
}

function save(html: string, path: string, { runtime, print }: Context): string {
  const file = runtime.files.create(path);
  try {
    file.append(encodeUtf8(html));
  } catch (error) {
    file.discard();
    throw error;
  }
  file.close();
  if (file.movedAside) print.message(`moved the earlier ${path} to ${file.movedAside}`);
  return path;
}

/** The file stays, since the browser reads it after this process has ended. */
async function open(html: string, { runtime, print }: Context): Promise<string> {
  const path = runtime.files.temporaryFolder({ lasting: true }).write("run.html", html);
  if (!(await runtime.openBrowser(path))) print.message("no browser could be started; open this file in one:");
  return path;
}
