import { formatCommand } from "../model/layout.ts";
import type { ReplayerOptions } from "../modes/replayer.ts";
import type { RerunOptions } from "../run/rerun.ts";
import type { RedactOptions } from "../run/secrets.ts";
import type { Arguments } from "./arguments.ts";
import type { Context, Flag } from "./command.ts";
import { REDACT_FLAG } from "./redact-flag.ts";
import {
  LIVE_FLAGS,
  liveOptions,
  MATCH_FLAGS,
  matchOptions,
  SHIM_FLAGS,
  shimOptions,
  TIMEOUT_FLAG,
} from "./shared-flags.ts";

/** The flags of both `replay` and `fork`. */
export const RERUN_FLAGS: readonly Flag[] = [
  ...MATCH_FLAGS,
  REDACT_FLAG,
  { name: "pace", value: "PACE", help: "instant (default), or recorded to keep the recorded gaps" },
  { name: "stdin", help: "Give the program this stdin instead of the recorded one" },
  {
    name: "allow",
    value: "HOST:PORT",
    repeatable: true,
    help: "Let connections that can't be replayed go live to this",
  },
  ...LIVE_FLAGS,
  ...SHIM_FLAGS,
  TIMEOUT_FLAG,
];

export function rerunOptions(
  args: Arguments,
  { terminal, print }: Context,
): RerunOptions & RedactOptions & Pick<ReplayerOptions, "pace" | "ignore" | "ignoreHosts"> {
  return {
    command: args.program.length > 0 ? args.program : undefined,
    ...matchOptions(args),
    redact: args.list("redact"),
    pace: args.choice("pace", ["instant", "recorded"]),
    stdin: args.has("stdin") ? "inherit" : terminal.stdinIsTerminal ? "fallback" : "recorded",
    allow: args.list("allow"),
    ...liveOptions(args),
    ...shimOptions(args),
    timeout: args.duration("timeout"),
    onWarning: (message) => print.warning(message),
    onStoredCommand: (words, directory) =>
      print.message(`running the recorded command${directory ? ` in ${directory}` : ""}: ${formatCommand(words)}`),
  };
}
