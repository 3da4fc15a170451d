import type { Files } from "../model/files.ts";
import { pathFrom } from "../model/paths.ts";
import type { Environment } from "../model/processes.ts";

/** The file that a program's name stands for, if there is one. */
export function findProgram(
  files: Files,
  name: string,
  { PATH = "" }: Environment,
  directory: string,
): string | undefined {
  const candidates = name.includes("/")
    ? [name]
    : PATH.split(files.delimiter).map((folder) => `${folder || "."}/${name}`);
  return candidates.map((path) => pathFrom(directory, path)).find((path) => isFile(files, path));
}

/** False too where we may not look. */
export function isFile(files: Files, path: string): boolean {
  try {
    return files.kindOf(path) === "file";
  } catch {
    return false;
  }
}
