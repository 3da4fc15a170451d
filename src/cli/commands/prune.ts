import { PRUNE_OPTIONS, prune } from "../../api/prune.ts";
import { formatMoment } from "../../model/layout.ts";
import { counted } from "../../model/wording.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";
import { usageError } from "../parse.ts";

export const command: Command = {
  name: "prune",
  usage: "[ADDRESS] --older-than AGE [--yes]",
  summary: "List a store's old runs, or delete them",
  examples: ["prune s3://bucket/team --older-than 30d", "prune s3://bucket/team --older-than 30d --yes"],
  files: "[ADDRESS]",
  flags: flagsOf(PRUNE_OPTIONS, JSON_FLAG),

  async run(args, { print }) {
    const { olderThan, ...options } = args.options(PRUNE_OPTIONS);
    if (olderThan === undefined) throw usageError(command, "prune needs --older-than AGE, such as 30d");
    // A project file can't say yes for the user.
    const yes = args.typed("yes");
    const runs = await prune({
      ...options,
      olderThan,
      yes,
      onWarning: print.warning,
      store: args.files[0] ?? options.store,
    });
    if (args.has("json")) {
      const listed = runs.map(({ id, address, startedAt }) => ({ id, address, started_at: startedAt.toJSON() }));
      await print.json({ deleted: yes, runs: listed });
      return 0;
    }
    await print.result(runs.map(({ address, startedAt }) => `${address}  ${formatMoment(startedAt.getTime())}`));
    const count = counted(runs.length, "run");
    print.message(runs.length === 0 ? "no run is that old" : yes ? `deleted ${count}` : `--yes would delete ${count}`);
    return 0;
  },
};
