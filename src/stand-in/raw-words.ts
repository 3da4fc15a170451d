// JavaScript runtimes read arguments and variables as UTF-8, and lose any other bytes, as of a file name in Latin-1.
// Linux still has the originals, and a shell can spell them out for the real command.
import { existsSync, readFileSync } from "node:fs";
import { decodeLatin1, encodeLatin1, textOf } from "../model/bytes.ts";
import { FOR_COMMAND } from "../model/commands.ts";

const LOST = "\uFFFD";

export interface RawWords {
  /** The arguments as text that tells them apart, with `\xE9` for such a byte. */
  readonly shown: string[];
  /** A script that starts `$0` with the true arguments and variables, given those that we read as `$1` and so on. */
  readonly script: string;
}

/** Undefined if nothing was lost. `args` are the last of our own arguments, and begin with the command's name. */
export function rawWords(args: readonly string[], values: readonly (string | undefined)[]): RawWords | undefined {
  if (![...args, ...values].some((word) => word?.includes(LOST)) || !existsSync("/proc/self/cmdline")) return undefined;
  const raw = wordsIn("cmdline").slice(-args.length);
  const variables = wordsIn("environ").filter((pair) => pair.startsWith(FOR_COMMAND) && !isText(pair));
  if (raw.every(isText) && variables.length === 0) return undefined;
  // The dot keeps the shell from dropping line ends at the end.
  const spelt = (word: string): string =>
    `$(printf '${word.replace(/[^a-z]/gi, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`)}.')`;
  const lines = [
    ...variables.map((pair) => `raw_=${spelt(pair.slice(FOR_COMMAND.length))}; command export "\${raw_%.}"`),
    ...raw.flatMap((word, index) => (isText(word) ? [] : `raw_${index}=${spelt(word)}`)),
    `exec "$0" ${raw
      .map((word, index) => (isText(word) ? `"\${${index}}"` : `"\${raw_${index}%.}"`))
      .slice(1)
      .join(" ")}`,
  ];
  const escaped = (word: string): string =>
    word.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  return { shown: raw.map((word) => textOf(encodeLatin1(word)) ?? escaped(word)), script: lines.join("\n") };
}

/** With one character for each byte. */
function wordsIn(entry: string): string[] {
  return decodeLatin1(readFileSync(`/proc/self/${entry}`))
    .split("\0")
    .slice(0, -1);
}

function isText(word: string): boolean {
  return textOf(encodeLatin1(word)) !== undefined;
}
