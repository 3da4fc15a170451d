// The tools that read one run, or compare two.
import * as z from "zod";
import { diff } from "../../api/diff.ts";
import { withShownFiles, withShownRun } from "../../api/show.ts";
import { counted } from "../../model/wording.ts";
import { diffLines } from "../reports/diff-report.ts";
import { onePage, pageOfBytes, textOfLines } from "./pages.ts";
import { IGNORE, ignoreRules, PAGING, RUN, type Served, type Tool, tool } from "./tool.ts";

export function runTools(served: Served): Tool[] {
  const { folder, options } = served;
  return [
    tool({
      name: "show_run",
      description:
        "A run's outline: its command, ending, exception, odd spots and last output, and then a few short lines for each call.",
      input: z.strictObject({ run: RUN, ...PAGING }),
      answer: (given, signal) =>
        withShownRun(folder.runAt(given.run), { signal }, async (shown) =>
          onePage("the run's outline; show_call opens a call", textOfLines(await shown.outline()), given),
        ),
    }),
    tool({
      name: "show_call",
      description:
        "All of one call. For a model's, that is the prompt, tools and messages, with the reply on the last page.",
      input: z.strictObject({
        run: RUN,
        call: z.int().min(1).describe("Its number in the outline"),
        body: z.enum(["request", "response"]).optional().describe("Only this body, as it was sent"),
        ...PAGING,
      }),
      answer: ({ run, call, body, ...paging }, signal) =>
        withShownRun(folder.runAt(run), { call, signal }, async (shown) =>
          body
            ? pageOfBytes(`the ${body} body of call ${call}`, () => shown.body(body), paging)
            : onePage(`call ${call}`, textOfLines(await shown.lines()), paging),
        ),
    }),
    tool({
      name: "show_output",
      description: "A run's whole stdout, stderr or stdin, or the patch of the files that it changed.",
      input: z.strictObject({ run: RUN, part: z.enum(["stdout", "stderr", "stdin", "files"]), ...PAGING }),
      async answer({ run, part, ...paging }, signal) {
        const file = folder.runAt(run);
        if (part === "files")
          return withShownFiles(file, { signal }, async ({ count, omissions, lines }) =>
            onePage(`${counted(count, "file")} changed`, textOfLines([...omissions, ...lines()]), paging),
          );
        return withShownRun(file, { signal }, async (shown) =>
          pageOfBytes(`the run's ${part}`, () => shown.stdio(part), paging),
        );
      },
    }),
    tool({
      name: "diff_runs",
      description: "Where two runs part: the first difference in full, and a line for each later one.",
      input: z.strictObject({
        a: RUN,
        b: RUN,
        all: z.boolean().default(false).describe("Show ids, times and token counts too"),
        ignore: IGNORE,
        ...PAGING,
      }),
      async answer({ a, b, all, ignore, ...paging }, signal) {
        const { ignoreToolResults, ignoreOutput } = options;
        const rules = { ignore: ignoreRules(served, ignore), ignoreToolResults, ignoreOutput };
        const found = await diff(folder.runAt(a), folder.runAt(b), { ...rules, signal });
        return onePage("run A against run B", textOfLines(diffLines(found, all, "whole")), paging);
      },
    }),
  ];
}
