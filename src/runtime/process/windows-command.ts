import { statSync } from "node:fs";
import { resolve } from "node:path";
import { basename } from "pathe";
import { hasExtension } from "../../model/paths.ts";
import type { Environment } from "../../model/processes.ts";

const DEFAULT_EXTENSIONS = ".COM;.EXE;.BAT;.CMD";

/** Such as `npx.cmd`. Only cmd.exe runs these, and `spawn` refuses them. */
export function isBatchFile(path: string): boolean {
  return hasExtension(path, ".cmd") || hasExtension(path, ".bat");
}

/** The file that Windows' shell would run for this name, by `PATH` and `PATHEXT`. */
export function findWindowsCommand(name: string, directory: string, env: Environment): string | undefined {
  const listIn = (variable: string, otherwise: string): string[] =>
    (Object.entries(env).findLast(([key]) => key.toUpperCase() === variable)?.[1] ?? otherwise)
      .split(";")
      .filter(Boolean);
  const extensions = listIn("PATHEXT", DEFAULT_EXTENSIONS).map((extension) => extension.toLowerCase());
  // Beside npx.cmd lies a shell script named npx, so a name with no extension is never taken as it is.
  const isComplete = extensions.some((extension) => hasExtension(name, extension));
  const names = isComplete ? [name] : extensions.map((extension) => name + extension);
  const folders =
    basename(name) !== name ? [""] : ["", ...listIn("PATH", "").map((folder) => folder.replaceAll('"', ""))];
  return folders.flatMap((folder) => names.map((file) => resolve(directory, folder, file))).find(isFile);
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
