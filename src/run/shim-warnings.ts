import { agentOf } from "../model/agents/agent-of.ts";
import { decodeUtf8 } from "../model/bytes.ts";
import { behindEnv } from "../model/env-command.ts";
import { messageOf } from "../model/errors.ts";
import type { Files } from "../model/files.ts";
import type { ProgramOptions, SeenProcess } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import { findProgram } from "./find-program.ts";
import { MissingShims } from "./missing-shims/missing-shims.ts";

/** The program as it is started. Its command is empty if the run has none. */
type Started = Required<Pick<ProgramOptions, "command" | "env" | "directory">> & {
  readonly gated: boolean;
  readonly keepsCommands?: boolean;
};

export interface ShimWatch {
  adopt(pid: number): void;
  /** What the shims reported, and which processes ran without one. Call it once the run is over. */
  warnings(): string[];
  stop(): void;
}

/** Begins to watch over the shims of a run whose program is about to start. */
export function watchShims({ files, processes, shims }: Runtime, folder: string, started: Started): ShimWatch {
  const missing = new MissingShims(files, folder, shims, started.gated, started.keepsCommands);
  // The folder's name is this run's alone, and the variables that name our certificate hold it.
  const watch = processes.watch(`${folder}/`, missing);
  return {
    adopt: (pid) => watch?.adopt(pid),
    stop: () => watch?.stop(),
    warnings(): string[] {
      try {
        watch?.stop();
        const checkIns = files.list(`${folder}/shims`);
        if (started.command.length > 0) missing.onEnded(asProcess(files, started), checkIns);
        const lines = checkIns.flatMap((name) => decodeUtf8(files.read(`${folder}/shims/${name}`)).split("\n"));
        const reported = [...new Set(lines)].filter((line) => line.trim() !== "").map((line) => `shim: ${line}`);
        // Under the gate only values are lost, and a known agent's rules make up for those.
        return started.gated && agentOf(started.command) ? reported : [...reported, ...missing.warnings];
      } catch (error) {
        // The run is over, and must still be sealed.
        return [`the shims' reports are lost: ${messageOf(error)}`];
      }
    },
  };
}

function asProcess(files: Files, started: Started): SeenProcess {
  const { directory } = started;
  const { command, env } = behindEnv(started.command, started.env);
  const [name = ""] = command;
  const executable = findProgram(files, name, env, directory) ?? name;
  return { pid: 0, executable, command, env, directory, isOtherUser: false, busyMs: 0, hasEnded: true };
}
