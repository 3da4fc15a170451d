import { record } from "../../api/record.ts";
import { counted } from "../../model/wording.ts";
import { looksSecret } from "../../redact/secret-names.ts";
import { badValue } from "../arguments.ts";
import type { Command } from "../command.ts";
import { forwardingSignals } from "../forward-signals.ts";
import { endingOf, summarizeKept } from "../kept-run.ts";
import { usageError } from "../parse.ts";
import { REDACT_FLAG } from "../redact-flag.ts";
import { LIVE_FLAGS, liveOptions, SHIM_FLAGS, shimOptions, TIMEOUT_FLAG } from "../shared-flags.ts";

export const command: Command = {
  name: "record",
  usage: "[options] -- COMMAND...",
  summary: "Run a program and keep the run in one file",
  examples: ["record -o runs/task-1841.instance --env AGENT_MODE -- python3 agent.py --task 1841"],
  files: [0, 0],
  runsProgram: true,
  flags: [
    { name: "output", short: "o", value: "FILE", help: "Where to keep the run (default: run.instance)" },
    { name: "env", value: "NAME", repeatable: true, help: "Keep this variable, and set it again on replay" },
    { name: "keep-secrets", help: "Don't redact credentials" },
    REDACT_FLAG,
    { name: "keep-entropy", help: "Also keep the key material that the program draws" },
    {
      name: "passthrough",
      value: "HOST",
      repeatable: true,
      help: "Leave this host's connections untouched and unrecorded",
    },
    { name: "sign", value: "FILE", help: "Sign the run with this key" },
    ...LIVE_FLAGS,
    ...SHIM_FLAGS,
    TIMEOUT_FLAG,
    { name: "quiet", short: "q", help: "Print only warnings and errors of our own" },
  ],

  async run(args, context) {
    const { terminal, print } = context;
    if (args.program.length === 0) throw usageError(command, "record needs a command to run, after --");
    const output = args.text("output") ?? "run.instance";
    if (output === "") throw badValue("output", "a file name", output);
    const keepEnv = args.list("env");
    for (const name of keepEnv) {
      if (!/^[^=\s]+$/.test(name)) throw badValue("env", "a variable's name", name.replace(/=.*/s, "=…"));
      if (looksSecret(name))
        print.warning(`--env ${name} looks like a key or other secret, and its value will be in the file`);
    }
    const options = { command: args.program, output, keepEnv, timeout: args.duration("timeout"), ...liveOptions(args) };
    const key = args.text("sign");
    const sign =
      key === undefined ? undefined : await (await import("../sign-recording.ts")).prepareSigning(key, context);
    const result = await forwardingSignals(terminal, (onStart) =>
      record({
        ...options,
        passthrough: args.list("passthrough"),
        keepEntropy: args.has("keep-entropy"),
        redact: args.list("redact"),
        keepSecrets: args.has("keep-secrets"),
        ...shimOptions(args),
        terminal: { echo: "stdout", onStart },
        onWarning: (message) => print.warning(message),
      }),
    );
    summarizeKept(
      result,
      { output, quiet: args.has("quiet"), did: `recorded ${counted(result.calls, "call")}` },
      print,
    );
    await sign?.(result.movedTo ?? output, result.id, args.has("quiet"));
    return endingOf(result);
  },
};
