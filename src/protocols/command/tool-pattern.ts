// The globs of `--tool` as regular expressions. Shims search these too, so they use only what JavaScript and Python share.
import { fileNameOf } from "../../model/paths.ts";

const ANY = "[\\s\\S]";

/** Matches a text that one of the globs fits as a whole. */
export function toolPattern(globs: readonly string[]): string {
  return `^(?:${globs.map(sourceOf).join("|")})(?!${ANY})`;
}

/** Matches the names of the programs that the globs can fit. */
export function namePattern(globs: readonly string[]): string {
  return toolPattern(globs.map((glob) => glob.trim().split(/\s/, 1)[0] ?? ""));
}

/** Whether a glob fits any of these commands, by its name or its whole line, with or without the name's folder. */
export function fitsAny(glob: string, commands: readonly (readonly string[])[]): boolean {
  const pattern = new RegExp(toolPattern([glob]));
  return commands.some(([program = "", ...args]) =>
    [program, fileNameOf(program)].some((name) => pattern.test(name) || pattern.test([name, ...args].join(" "))),
  );
}

/** A star at the end, after a space, also stands for no further words. */
function sourceOf(glob: string): string {
  return glob.trim().replace(/\s+\*+$|\*+|\?|\[!?(?:\w-?)+\]|\s+|[\\^$.+()[\]{}|]/g, (piece) => {
    if (/^\s+\*/.test(piece)) return `(?:\\s${ANY}*)?`;
    if (piece.startsWith("*")) return `${ANY}*`;
    if (piece === "?") return ANY;
    if (/^\s/.test(piece)) return "\\s+";
    if (piece.length === 1) return `\\${piece}`;
    // A range that runs backwards, such as `9-0`, holds nothing, and no regular expression may have it.
    const isBackwards = Array.from(piece.matchAll(/([^[!])-([^\]])/g)).some(([, from = "", to = ""]) => from > to);
    return isBackwards ? "(?!)" : piece.replace("[!", "[^");
  });
}
