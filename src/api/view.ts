import { OptionError } from "../model/errors.ts";
import { formatCommand } from "../model/layout.ts";
import { fileNameOf, folderOf } from "../model/paths.ts";
import type { Run } from "../model/run.ts";
import { describeUnrecorded } from "../model/unrecorded.ts";
import { runtime } from "../runtime/runtime.ts";
import { withRun } from "../store/open-run.ts";
import type { PageData, PageRun } from "../viewer/page-data.ts";
import { writeWhole } from "./new-file.ts";
import { type Given, optional, type Resolved, resolveOptions } from "./options/option.ts";
import { optionTable, READING } from "./options/shared.ts";
import { instancePath, PATH, type Path } from "./options/types.ts";
import { warnOfCredentials } from "./warn-of-credentials.ts";

export const VIEW_OPTIONS = optionTable(
  {
    /** A second run, to show beside the first and compare with it. */
    other: optional(PATH),
    /** Also write the page to this file. One that is already there is moved to a numbered name. */
    output: optional(PATH, { "-o, --output <FILE>": "Write the page to this file, or - for stdout, and open nothing" }),
  },
  "ignore",
  "ignoreToolResults",
  ...READING,
  "onWarning",
);

export interface ViewOptions extends Given<typeof VIEW_OPTIONS> {}

export interface ViewedRun {
  /** One page that needs no other file. */
  readonly html: string;
  /** Where the file that had the output's name is now. */
  readonly movedAside: string | undefined;
}

/** Makes the viewer's page for a run, or for two side by side. It opens no browser. */
export async function view(file: Path, options: ViewOptions = {}): Promise<ViewedRun> {
  const settings = resolveOptions(VIEW_OPTIONS, options);
  const [path, { other, output }] = [instancePath(file), settings];
  if (output && (isSameFile(path, output) || (other && isSameFile(other, output))))
    throw new OptionError("output", `${output} is the run itself: give the page another name`);
  const { pageHtml } = await import("../viewer/page-html.ts");
  const html = await pageHtml(await pageData(path, settings), runtime);
  return { html, movedAside: output && (await writeWhole(output, [html])) };
}

function isSameFile(a: string, b: string): boolean {
  const { files } = runtime;
  return [a, b].every((path) => files.kindOf(path) === "file") && files.realPath(a) === files.realPath(b);
}

async function pageData(first: string, settings: Resolved<typeof VIEW_OPTIONS>): Promise<PageData> {
  const { pageRun } = await import("../viewer/page-run.ts");
  const { withOrdinaryEndings } = await import("../inspect/ordinary-endings.ts");
  const [{ codecs }, { other, onWarning }] = [runtime, settings];
  // Two runs often have one name, in two folders.
  const nameOf = other !== undefined && fileNameOf(first) === fileNameOf(other) ? nameWithFolder : fileNameOf;
  const shown = (run: Run, path: string): Promise<PageRun> => {
    const notes = run.events.flatMap((event) => (event.kind === "unrecorded" ? [describeUnrecorded(event)] : []));
    warnOfCredentials(run, path, "page", onWarning);
    return pageRun(
      withOrdinaryEndings(run, codecs),
      { name: nameOf(path), command: formatCommand(run.start.command), notes: [...new Set(notes)] },
      codecs,
    );
  };
  const using = (path: string, task: (run: Run) => Promise<PageData>): Promise<PageData> =>
    withRun(runtime, path, task, settings);
  if (other === undefined) return using(first, async (run) => ({ runs: [await shown(run, first)] }));
  const { diffRuns } = await import("../inspect/diff/diff.ts");
  const { pageDiff } = await import("../viewer/page-diff.ts");
  return using(first, (a) =>
    using(other, async (b) => ({
      diff: pageDiff(await diffRuns(a, b, { ...settings, codecs })),
      runs: [await shown(a, first), await shown(b, other)],
    })),
  );
}

function nameWithFolder(path: string): string {
  const name = fileNameOf(path);
  return name === path ? name : `${fileNameOf(folderOf(path))}/${name}`;
}
