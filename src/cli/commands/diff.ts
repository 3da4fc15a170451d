import { DIFF_OPTIONS, diff } from "../../api/diff.ts";
import type { RunDiff } from "../../model/run-diff.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";
import { diffLines } from "../reports/diff-report.ts";

export const command: Command = {
  name: "diff",
  usage: "A B [options]",
  summary: "Show where two runs part",
  examples: ["diff runs/good.instance runs/bad.instance", "diff a.instance b.instance --all --ignore id"],
  files: "<A> <B>",
  flags: flagsOf(DIFF_OPTIONS, { "--all": "Show ids, times and token counts too", ...JSON_FLAG }),

  async run(args, { print }) {
    const [first = "", second = ""] = args.files;
    const found = await diff(first, second, args.options(DIFF_OPTIONS));
    await (args.has("json") ? print.json(diffJson(found)) : print.result(diffLines(found, args.has("all"))));
    return found.same ? 0 : 1;
  },
};

function diffJson(found: RunDiff): unknown {
  const calls = found.calls.map((call) => ({ ...call, a: call.a && withUnit(call.a), b: call.b && withUnit(call.b) }));
  const files = found.files?.map(({ moreLines, ...file }) => ({ ...file, more_lines: moreLines }));
  return withUnit({ ...found, calls, files });
}

function withUnit<T extends { readonly duration: unknown }>({ duration, ...rest }: T): object {
  return { ...rest, duration_ms: duration };
}
