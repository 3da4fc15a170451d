import type { ChildProcess, StdioOptions } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { messageOf } from "../../model/errors.ts";
import type { Ending } from "../../model/events.ts";
import type { RunningGate } from "../../model/gate.ts";
import type { ProgramOptions } from "../../model/processes.ts";
import { errorCode } from "../error-code.ts";
import { followGate, gateArguments } from "../gate/follow-gate.ts";
import { gatePath } from "../gate/support.ts";
import { cantStart } from "./find-executable.ts";
import { spawnVerbatim } from "./spawn-verbatim.ts";
import { isBatchFile } from "./windows-command.ts";

export interface Launched {
  readonly child: ChildProcess;
  readonly pid: number;
  readonly exited: Promise<Ending>;
  readonly gate?: RunningGate;
}

export async function launch(
  path: string,
  options: ProgramOptions,
  stdio: Exclude<StdioOptions, string>,
): Promise<Launched> {
  const [name = path, ...args] = options.command;
  // It quotes the arguments for cmd.exe.
  const start =
    process.platform === "win32" && isBatchFile(path) ? (await import("cross-spawn")).default : spawnVerbatim;
  const run = async (file: string, argv0: string, rest: string[]): Promise<Launched> => {
    const { gate, enclosure } = options;
    const isEnclosed = enclosure !== undefined && enclosure.steps.length > 0;
    const common = { cwd: isEnclosed ? undefined : options.directory, env: { ...options.env } };
    const helper = gate || isEnclosed ? (gatePath() ?? "") : "";
    // The gate is inside the enclosure, so that a socket's path means the same to it as to the program.
    const words = [
      ...(isEnclosed ? ["--enclose", ...enclosure.steps, "--", ...(gate ? [helper, helper] : [])] : []),
      ...(gate ? gateArguments(gate) : []),
    ];
    const child =
      words.length > 0
        ? spawnVerbatim(helper, [...words, file, argv0, ...rest], {
            ...common,
            stdio: gate ? [...stdio, "pipe"] : stdio,
          })
        : start(file, rest, { ...common, argv0, stdio });
    if (child.pid === undefined) throw (await once(child, "error"))[0];
    if (gate) return { child, ...(await followGate(child, child.pid, gate)) };
    const exited = new Promise<Ending>((resolve) => {
      child.once("exit", (code, signal) => resolve(signal ? { code: null, signal } : { code, signal: null }));
    });
    return { child, pid: child.pid, exited };
  };
  try {
    return await run(path, name, args).catch((error: unknown) => {
      // A script with no `#!` line is a shell script. Not every runtime knows.
      if (errorCode(error) !== "ENOEXEC") throw error;
      return run("/bin/sh", "/bin/sh", [path, ...args]);
    });
  } catch (error) {
    throw cantStart(name, reasonFor(error, path), error);
  }
}

function reasonFor(error: unknown, path: string): string {
  switch (errorCode(error)) {
    case "ENOENT":
      return process.platform === "win32" ? "command not found" : `${interpreterOf(path)} was not found`;
    case "EACCES":
      return "permission denied";
    case "E2BIG":
      return "its arguments and environment are too long";
    default:
      return messageOf(error).replace(/\s+/g, " ");
  }
}

/** Quoted, so that the carriage return of a script saved on Windows shows. */
function interpreterOf(path: string): string {
  try {
    const name = /^#![ \t]*([^ \t\n]+)/.exec(readFileSync(path).toString("utf8", 0, 256))?.[1];
    return name ? `its interpreter ${JSON.stringify(name)}` : "its loader";
  } catch {
    return "its interpreter";
  }
}
