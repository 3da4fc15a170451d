import { diff } from "../../api/diff.ts";
import { parseIgnoreRule } from "../../match/ignore-rule.ts";
import type { RunDiff } from "../../model/run-diff.ts";
import type { Command } from "../command.ts";
import { diffLines } from "../reports/diff-report.ts";
import { JSON_FLAG } from "../shared-flags.ts";

export const command: Command = {
  name: "diff",
  usage: "A B [options]",
  summary: "Show where two runs part",
  examples: ["diff runs/good.instance runs/bad.instance", "diff a.instance b.instance --ignore id --ignore created"],
  files: [2, 2],
  flags: [
    { name: "ignore", value: "RULE", repeatable: true, help: "Leave this value out of requests, answers and messages" },
    { name: "ignore-output", help: "Let a different stdout or exit status pass" },
    JSON_FLAG,
  ],

  async run(args, { print }) {
    const [first = "", second = ""] = args.files;
    const ignore = args.list("ignore");
    // So that a bad rule is refused by its flag's name.
    for (const rule of ignore) parseIgnoreRule(rule);
    const found = await diff(first, second, { ignore, ignoreOutput: args.has("ignore-output") });
    await (args.has("json") ? print.json(diffJson(found)) : print.result(diffLines(found)));
    return found.same ? 0 : 1;
  },
};

function diffJson(found: RunDiff): unknown {
  const calls = found.calls.map((call) => ({ ...call, a: call.a && withUnit(call.a), b: call.b && withUnit(call.b) }));
  return withUnit({ ...found, calls });
}

function withUnit<T extends { readonly duration: unknown }>({ duration, ...rest }: T): object {
  return { ...rest, duration_ms: duration };
}
