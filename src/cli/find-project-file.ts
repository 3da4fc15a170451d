import { folderOf, joinPath } from "../model/paths.ts";
import type { Runtime } from "../model/runtime.ts";

export const PROJECT_FILE = "codeinstances.json";

/** The nearest project file, from a folder upward. */
export function findProjectFile(
  { files, processes }: Pick<Runtime, "files" | "processes">,
  from = processes.directory(),
): string | undefined {
  for (let folder = from; ; folder = folderOf(folder)) {
    const path = joinPath(folder, PROJECT_FILE);
    if (files.kindOf(path) === "file") return path;
    if (folderOf(folder) === folder) return undefined;
  }
}
