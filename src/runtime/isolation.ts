import { readFileSync } from "node:fs";
import type { Program, ProgramOptions } from "../model/processes.ts";
import { isExecutable } from "./executable/executable.ts";
import { cantIsolate, withHandover } from "./isolation/handover.ts";
import { namespaceCommand } from "./isolation/namespace-command.ts";
import { environment } from "./process/environment.ts";
import { launch } from "./process/launch.ts";
import { signalling } from "./process/signalling.ts";

/** Why nothing can be isolated here, or undefined if it can. Costs one short-lived process. */
export function isolationObstacle(): string | undefined {
  const found = namespaceCommand();
  return "obstacle" in found ? found.obstacle : undefined;
}

/** Runs this process's own command line again, on the same stdio, in a loopback-only network namespace. */
export async function startIsolatedCopy(stagedStores?: string): Promise<Pick<Program, "ended" | "signal">> {
  const found = namespaceCommand();
  if ("obstacle" in found) throw cantIsolate(found.obstacle);
  const command = [...found.prefix, process.execPath, ...ownArguments()];
  const env = withHandover(environment(), stagedStores);
  const options: ProgramOptions = { command, env, stdin: "inherit", echo: "stdout", onStdio(): void {} };
  const { pid, exited } = await launch(command[0] ?? "", options, ["inherit", "inherit", "inherit"]);
  return { ended: exited, signal: signalling(pid, exited).signal };
}

function ownArguments(): string[] {
  // Deno leaves its own flags out of `execArgv`.
  if (process.versions.deno) return readFileSync("/proc/self/cmdline", "utf8").split("\0").slice(1, -1);
  return isExecutable ? process.argv.slice(2) : [...process.execArgv, ...process.argv.slice(1)];
}
