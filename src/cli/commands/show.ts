import { optional } from "../../api/options/option.ts";
import { oneOf } from "../../api/options/types.ts";
import { SHOW_OPTIONS, showInParts, withShownFiles, withShownRun } from "../../api/show.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";
import { usageError } from "../parse.ts";

/** The library reads a body through `openInstance` instead. */
const BODY = {
  body: optional(oneOf(["request", "response"]), {
    "--body <SIDE>": "With --call, write the request or response body, decoded",
  }),
};

export const command: Command = {
  name: "show",
  usage: "FILE [options]",
  summary: "Read a run as a transcript, with what is odd in it",
  examples: [
    "show runs/task-1841.instance",
    "show runs/task-1841.instance --call 7 --body request | jq .messages",
    "show --files fix.instance | git apply",
  ],
  files: "<FILE>",
  flags: flagsOf({ ...SHOW_OPTIONS, ...BODY }, JSON_FLAG),

  async run(args, { print, terminal }) {
    const [options, { body: side }] = [args.options(SHOW_OPTIONS), args.options(BODY)];
    if (side && options.call === undefined) throw usageError(command, "--body needs --call N");
    if (options.files) {
      await withShownFiles(args.file, options, async (shown) => {
        if (args.has("json")) return print.jsonWithList({ folder: shown.folder }, "changes", shown.json());
        await (terminal.stdout.isTerminal ? print.result(shown.lines()) : print.bytes(shown.patch("exact")));
        for (const omission of shown.omissions) print.warning(omission);
        if (shown.count === 0) print.message("the run changed no files");
      });
      return 0;
    }
    if (side) await withShownRun(args.file, options, (shown) => print.bytes(shown.body(side)));
    else if (args.has("json")) {
      await withShownRun(args.file, options, async (shown) => {
        const { members, calls } = await shown.json();
        await (calls ? print.jsonWithList(members, "calls", calls) : print.json(members));
      });
    } else await showInParts(args.file, options, (lines) => print.result(lines));
    return 0;
  },
};
