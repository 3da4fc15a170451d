import { isDestination, PUSH_OPTIONS, push } from "../../api/push.ts";
import type { PushedRun } from "../../model/stored-runs.ts";
import { counted } from "../../model/wording.ts";
import { errorsJson, exitCodeAfter, watchingBatch } from "../batch.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";
import { watchingTransfer } from "../progress.ts";
import { stoppingOnSignal } from "../stop-on-signal.ts";
import { withKeys } from "../with-keys.ts";

export const command: Command = {
  name: "push",
  usage: "PATH... [ADDRESS] [options]",
  summary: "Put runs into a store",
  examples: ["push runs/ s3://bucket/team", "push run.instance /mnt/team --encrypt-to age1…"],
  files: "<...PATH>",
  flags: flagsOf(PUSH_OPTIONS, { ...JSON_FLAG, "-q, --quiet": "Print only warnings and errors" }),

  async run(args, { terminal, print }) {
    const paths = [...args.files];
    const destination = paths.length > 1 && !args.typed("store") && isDestination(paths.at(-1) ?? "") && paths.pop();
    const isListed = !args.has("json") && !args.has("quiet");
    const options = args.options(PUSH_OPTIONS, {
      ...(destination && { store: destination }),
      onError: watchingBatch(print, command.flags).onError,
      onProgress: watchingTransfer(print),
      onWarning: print.warning,
      onResult: (run) => void (isListed && print.result([`${run.file}: ${run.address}${remarkOn(run)}`])),
    });
    // Dying at once would leave the parts of an upload in the bucket, to be paid for.
    const { value: pushed, interrupted } = await stoppingOnSignal(terminal, (signal) =>
      push(paths, { ...options, signal }).catch((error: unknown) =>
        signal.aborted ? undefined : Promise.reject(error),
      ),
    );
    if (!pushed) {
      print.message("interrupted: push again, or some runs may be missing from the store or from its list");
      return interrupted ?? 2;
    }
    const { store, runs, errors } = pushed;
    const added = runs.filter((run) => run.added).length;
    if (args.has("json")) {
      const listed = runs.map((run) => withKeys(run, { addedSignatures: "added_signatures" }));
      await print.json({ store, runs: listed, errors: errorsJson(errors) });
    } else if (isListed && runs.length > 1) print.message(`${counted(added, "new run")} of ${runs.length} in ${store}`);
    return exitCodeAfter(errors);
  },
};

function remarkOn({ added, addedSignatures }: PushedRun): string {
  if (added) return "";
  return addedSignatures > 0 ? ` (there already; ${counted(addedSignatures, "new signature")})` : " (there already)";
}
