import { defaulted } from "../../api/options/option.ts";
import { COMPARING, MATCHING, optionTable } from "../../api/options/shared.ts";
import { DURATION } from "../../api/options/types.ts";
import type { Command } from "../command.ts";
import { flagsOf } from "../flags.ts";
import { usageError } from "../parse.ts";

/** How runs are replayed and compared. None of these lets a call out or names a command, so a project file can't either. */
const OPTIONS = optionTable(
  { timeout: defaulted(DURATION, 120_000, { "--timeout <TIME>": "End a replay or fork that takes longer" }) },
  ...MATCHING,
  ...COMPARING,
  "maySkip",
  "redact",
  "isolate",
);

export const command: Command = {
  name: "mcp",
  usage: "[FOLDER] [options]",
  summary: "Serve a folder of runs to a coding agent, as an MCP server on stdio",
  examples: ["mcp runs", "mcp runs --allow-run"],
  files: "[FOLDER]",
  flags: flagsOf(OPTIONS, { "--allow-run": "Also let the client replay and fork runs, offline" }),

  async run(args, context) {
    const { terminal } = context;
    const mayRun = args.has("allow-run");
    if (mayRun && !args.typed("allow-run"))
      throw usageError(command, "--allow-run counts only on the command line: take it out of codeinstances.json");
    const { isolate, timeout = OPTIONS.timeout.default, ...options } = args.options(OPTIONS);
    const folder = new (await import("../../api/run-folder.ts")).RunFolder(args.files[0] ?? ".");
    const isolation = mayRun
      ? await (await import("../isolate.ts")).isolateIfPossible({ isolate }, [], terminal)
      : undefined;
    if (isolation && !("isolated" in isolation)) return isolation;
    // The help and the project file load every command, and shouldn't wait for the SDK.
    const { serve } = await import("../mcp/serve.ts");
    return serve({ folder, options: { ...options, timeout }, isolation }, context);
  },
};
