import { CodeInstancesError, messageOf, OptionError } from "../model/errors.ts";
import type { Ending } from "../model/events.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Terminal } from "../model/terminal.ts";
import type { Arguments } from "./arguments.ts";
import type { Command, Context } from "./command.ts";
import { findProjectFile } from "./find-project-file.ts";
import { asFlags } from "./flags.ts";
import { commandHelp, overview } from "./help.ts";
import { LostOutput } from "./lost-output.ts";
import { parseArguments } from "./parse.ts";
import { Printer } from "./printer.ts";

/** Each is loaded only when it is run. */
const COMMANDS = new Map<string, () => Promise<{ command: Command }>>([
  ["record", () => import("./commands/record.ts")],
  ["replay", () => import("./commands/replay.ts")],
  ["fork", () => import("./commands/fork.ts")],
  ["show", () => import("./commands/show.ts")],
  ["view", () => import("./commands/view.ts")],
  ["diff", () => import("./commands/diff.ts")],
  ["ls", () => import("./commands/ls.ts")],
  ["grep", () => import("./commands/grep.ts")],
  ["group", () => import("./commands/group.ts")],
  ["report", () => import("./commands/report.ts")],
  ["mcp", () => import("./commands/mcp.ts")],
  ["test", () => import("./commands/test.ts")],
  ["shrink", () => import("./commands/shrink.ts")],
  ["redact", () => import("./commands/redact.ts")],
  ["export", () => import("./commands/export.ts")],
  ["import", () => import("./commands/import.ts")],
  ["push", () => import("./commands/push.ts")],
  ["pull", () => import("./commands/pull.ts")],
  ["prune", () => import("./commands/prune.ts")],
  ["keygen", () => import("./commands/keygen.ts")],
  ["sign", () => import("./commands/sign.ts")],
  ["verify", () => import("./commands/verify.ts")],
  ["version", () => import("./commands/version.ts")],
]);

const FAILED = 2;

export async function main(runtime: Runtime, terminal: Terminal): Promise<never> {
  const print = new Printer(terminal, runtime.processes.environment());
  const lostOutput = new LostOutput(terminal, print);
  const outcome = await dispatch(terminal.args, { runtime, terminal, print, lostOutput }).catch((error: unknown) => {
    print.message(error instanceof CodeInstancesError ? error.message : `unexpected error: ${messageOf(error)}`);
    return FAILED;
  });
  await print.status("");
  const failed = await lostOutput.report(typeof outcome === "number" ? undefined : outcome);
  const ending = failed ? FAILED : outcome;
  return terminal.exit(typeof ending === "number" ? { code: ending, signal: null } : ending);
}

async function dispatch([first, ...words]: readonly string[], context: Context): Promise<number | Ending> {
  if (first === undefined)
    throw new CodeInstancesError("usage", `give a command: ${commandNames()} (see codeinstances --help)`);
  if (/^(help|--?help|-h)$/.test(first)) {
    if (words[0] !== undefined) return dispatch([words[0], "--help"], context);
    await context.print.result(overview(await allCommands()));
    return 0;
  }
  // Only a test runner's plugin starts this, so the help doesn't list it.
  if (first === "runner") return (await import("./runner/serve-runner.ts")).serveRunner(context, allCommands);
  const load = COMMANDS.get(/^(--?version|-v)$/.test(first) ? "version" : first);
  if (!load) throw new CodeInstancesError("usage", `unknown command "${first}"; the commands are ${commandNames()}`);
  const { command } = await load();
  const args = parseArguments(command, words);
  if (args.has("help")) {
    await context.print.result(commandHelp(command));
    return 0;
  }
  try {
    return await command.run(await withProjectFile(args, command, context.runtime), context);
  } catch (error) {
    if (!(error instanceof OptionError)) throw error;
    throw new CodeInstancesError(error.code, error.messageIn(asFlags(command.flags)));
  }
}

async function withProjectFile(args: Arguments, command: Command, runtime: Runtime): Promise<Arguments> {
  const path = args.has("no-config") || command.flags.length === 0 ? undefined : findProjectFile(runtime);
  if (!path) return args;
  const { projectFlags } = await import("./project-file.ts");
  return args.over(projectFlags(runtime.files, path, command, await allCommands()));
}

function allCommands(): Promise<Command[]> {
  return Promise.all([...COMMANDS.values()].map(async (load) => (await load()).command));
}

function commandNames(): string {
  return [...COMMANDS.keys()].join(", ");
}
