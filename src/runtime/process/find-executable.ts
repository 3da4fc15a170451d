import { accessSync, constants, statSync } from "node:fs";
import { resolve } from "node:path";
import { CodeInstancesError } from "../../model/errors.ts";
import type { ProgramOptions } from "../../model/processes.ts";
import { errorCode } from "../error-code.ts";
import { findWindowsCommand, isBatchFile } from "./windows-command.ts";

const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";

type Kind = "missing" | "forbidden" | "folder" | "executable";

export function cantStart(name: string, reason: string, cause?: unknown): CodeInstancesError {
  return new CodeInstancesError("start", `can't start ${JSON.stringify(name)}: ${reason}`, { cause });
}

/** The file that a shell with the program's own `PATH` and working directory would run. */
export function findExecutable({ command, directory, env, enclosure }: ProgramOptions): string {
  const kindInside = (path: string): Kind => kindOf(enclosure?.outside(path) ?? path);
  const name = command[0];
  if (!name) throw new CodeInstancesError("start", "can't start an empty command");
  if (command.some((word) => word.includes("\0"))) throw cantStart(name, "the command holds a NUL character");
  const badVariable = Object.entries(env).find((pair) => pair.join("").includes("\0"));
  if (badVariable) throw cantStart(name, `the variable ${JSON.stringify(badVariable[0])} holds a NUL character`);
  if (directory !== undefined) {
    const kind = kindInside(directory);
    const problem = kind === "missing" ? "doesn't exist" : "isn't a folder that can be entered";
    if (kind !== "folder") throw cantStart(name, `the working directory ${JSON.stringify(directory)} ${problem}`);
  }
  if (process.platform === "win32") {
    // A Store alias such as python.exe can't be looked at, but the runtime can start it.
    const path = findWindowsCommand(name, directory ?? "", env);
    return path && isBatchFile(path) ? path : name;
  }

  const isPath = name.includes("/");
  const folders = isPath ? [""] : (env.PATH ?? DEFAULT_PATH).split(":");
  const kinds = new Set<Kind>();
  for (const folder of folders) {
    const path = resolve(directory ?? "", folder, name);
    const kind = kindInside(path);
    if (kind === "executable") return path;
    kinds.add(kind);
  }
  if (kinds.has("forbidden")) throw cantStart(name, "it isn't executable");
  if (!isPath) throw cantStart(name, "command not found");
  throw cantStart(name, kinds.has("folder") ? "it is a folder" : "file not found");
}

function kindOf(path: string): Kind {
  let isFolder: boolean;
  try {
    isFolder = statSync(path).isDirectory();
  } catch {
    return "missing";
  }
  try {
    accessSync(path, constants.X_OK);
    return isFolder ? "folder" : "executable";
  } catch (error) {
    return errorCode(error) === "ENOENT" ? "missing" : "forbidden";
  }
}
