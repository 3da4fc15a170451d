// pathe takes every backslash for a separator, but outside Windows it is a character that a file's name may hold.
// There it is hidden from pathe as a NUL, which no path can hold.
import { basename, delimiter, dirname, isAbsolute, join } from "pathe";

const IS_WINDOWS = delimiter === ";";

function keepingBackslashes<Paths extends string[]>(change: (...paths: Paths) => string): (...paths: Paths) => string {
  if (IS_WINDOWS) return change;
  return (...paths) => change(...(paths.map((path) => path.replaceAll("\\", "\0")) as Paths)).replaceAll("\0", "\\");
}

export const fileNameOf: (path: string) => string = keepingBackslashes((path: string) => basename(path));
export const folderOf: (path: string) => string = keepingBackslashes(dirname);
export const joinPath: (...paths: string[]) => string = keepingBackslashes(join);

/** The path of a folder's entry, with the folder spelled as the user gave it. `joinPath` would tidy `./runs` to `runs`. */
export function pathInside(folder: string, name: string): string {
  if (folder === ".") return name;
  return endsInSeparator(folder) ? folder + name : `${folder}/${name}`;
}

export function endsInSeparator(path: string): boolean {
  return path.endsWith("/") || (IS_WINDOWS && path.endsWith("\\"));
}

/** A path as it is if it is absolute, and otherwise from that folder. */
export function pathFrom(folder: string, path: string): string {
  return isAbsolute(path) ? path : joinPath(folder, path);
}

/** In any letter case. `extension` is in lower case, with its dot. */
export function hasExtension(path: string, extension: string): boolean {
  return path.slice(-extension.length).toLowerCase() === extension;
}

/** Where a run that is made from another goes by default: `a.instance` and `fork` give `a.fork.instance`. */
export function instanceBeside(path: string, label: string): string {
  return `${path.replace(/\.instance(?:\.age)?$/i, "")}.${label}.instance`;
}

/** The rest of a path below a folder: empty for the folder itself, and undefined for a path outside it. Both are tidy. */
export function pathBelow(folder: string, path: string): string | undefined {
  if (path === folder) return "";
  const start = folder === "" || folder.endsWith("/") ? folder : `${folder}/`;
  return path.startsWith(start) ? path.slice(start.length) : undefined;
}

export function isWithin(folder: string, path: string): boolean {
  return pathBelow(folder, path) !== undefined;
}
