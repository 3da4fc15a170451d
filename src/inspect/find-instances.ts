import { CodeInstancesError } from "../model/errors.ts";
import type { Files } from "../model/files.ts";
import { hasExtension, pathInside } from "../model/paths.ts";

/**
 * The files named, and every `*.instance` and `*.instance.age` below the folders named: in the order given, by name within
 * a folder, and each once. A missing path is an error. A folder that can't be read is only reported. `mayRead` is asked of
 * each real path, and so can keep the search from following a link.
 */
export function instancesIn(
  files: Files,
  paths: readonly string[],
  onProblem: (path: string, error: CodeInstancesError) => void,
  mayRead: (real: string) => boolean = () => true,
): string[] {
  /** By real path, so that links neither repeat a run nor make a loop. */
  const seen = new Set<string>();
  const found: string[] = [];

  function visit(path: string, wanted: boolean): void {
    try {
      const kind = files.kindOf(path);
      if (kind !== "folder" && !wanted) return;
      const real = files.realPath(path);
      if (seen.has(real) || !mayRead(real)) return;
      seen.add(real);
      if (kind !== "folder") found.push(path);
      else
        for (const name of files.list(path)) if (!isSkipped(name)) visit(pathInside(path, name), isInstanceName(name));
    } catch (error) {
      if (!(error instanceof CodeInstancesError)) throw error;
      onProblem(path, error);
    }
  }

  const missing = paths.find((path) => !files.kindOf(path));
  if (missing !== undefined) throw new CodeInstancesError("file", `can't read ${missing}: no such file or folder`);
  for (const path of paths) visit(path, true);
  return found;
}

export function isInstanceName(name: string): boolean {
  return hasExtension(name, ".instance") || hasExtension(name, ".instance.age");
}

/** Hidden names include the `._` files that macOS puts beside real ones in an archive. */
function isSkipped(name: string): boolean {
  return name.startsWith(".") || name === "node_modules";
}
