import fs from "node:fs";
import { basename, dirname, join } from "node:path";

/**
 * Bun opens a file and asks the system for its name, which ends in " (deleted)" if another process has just put a new
 * file in its place. So for a plain file, only its folder is looked up.
 */
export function realPath(path: string): string {
  return fs.lstatSync(path).isFile() ? join(fs.realpathSync(dirname(path)), basename(path)) : fs.realpathSync(path);
}
