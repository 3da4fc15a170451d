import { decodeUtf8 } from "../model/bytes.ts";
import type { Files } from "../model/files.ts";
import { folderOf, pathFrom } from "../model/paths.ts";

const SOURCE_FILE = /\.(?:py|[cm]?[jt]sx?)$/;
/** It is read only for a suggestion, so a part of a large program will do. */
const MOST_FILES = 200;
const MOST_BYTES = 256 * 1024;

/** A program's arguments, its script, and the source files beside that. */
export function programTexts(files: Files, command: readonly string[], directory: string): string[] {
  const scripts = command.filter((word) => SOURCE_FILE.test(word)).map((word) => pathFrom(directory, word));
  const beside = scripts
    .map((script) => folderOf(script))
    .flatMap((folder) => {
      const names = orElse(() => files.list(folder), []);
      return names.filter((name) => SOURCE_FILE.test(name)).map((name) => pathFrom(folder, name));
    });
  const paths = [...new Set([...scripts, ...beside])].slice(0, MOST_FILES);
  return [...command, ...paths.map((path) => orElse(() => beginningOf(files, path), ""))];
}

function beginningOf(files: Files, path: string): string {
  if (files.kindOf(path) !== "file") return "";
  const file = files.open(path);
  try {
    return decodeUtf8(file.read(0, Math.min(file.size, MOST_BYTES)));
  } finally {
    file.close();
  }
}

/** A word that looks like a script's name may be none. */
function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
