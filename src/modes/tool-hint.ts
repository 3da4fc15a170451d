import { fileNameOf } from "../model/paths.ts";
import { quoted } from "../model/printable.ts";
import type { Divergence } from "../model/report.ts";

const MOST_NAMED = 4;
const SHELL = /^(?:ba|da|z|k|a)?sh$/;
/** These begin a shell's command without being the program that prints. */
const SHELL_WORDS =
  /^(?:\w+=.*|[!{}]|if|then|elif|else|fi|do|done|while|until|exec|env|sudo|time|nohup|command|timeout|\d+[smh]?|-.*)$/;
const SILENT_BUILT_INS = /^(?:cd|export|set|unset|source|\.|true|false|test|\[+|exit|for|case|sleep)$/;

/** Suggests `--tool` if commands ran for real, and the first divergence is of a kind that their output can cause. */
export function toolHint(first: Divergence | undefined, ran: readonly (readonly string[])[]): string | undefined {
  const names = [...new Set(ran.flatMap(programsIn))];
  if (!first || names.length === 0 || !isChangedText(first)) return undefined;
  const named = names.slice(0, MOST_NAMED);
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  const flags = named.map((name) => `--tool ${quoted(name)}`).join(" ");
  return `the replay ran ${named.join(", ")}${more} for real; if the difference comes from that output, record with ${flags}`;
}

function isChangedText(divergence: Divergence): boolean {
  if (divergence.kind === "stdout" || divergence.kind === "file") return true;
  const changes = "changes" in divergence && divergence.kind !== "changed-answer" ? divergence.changes : undefined;
  return (changes?.length ?? 0) > 0;
}

/** A shell's line is only split roughly, since the result is no more than a suggestion. */
function programsIn([program = "", ...args]: readonly string[]): string[] {
  const name = fileNameOf(program);
  const line = SHELL.test(name) ? args[args.findIndex((word) => /^-[a-z]*c$/.test(word)) + 1] : undefined;
  if (line === undefined || line === args[0]) return [name];
  return line
    .replace(/'[^']*'|"[^"$`]*"|\d?[<>]+&?\s*\S+/g, "")
    .split(/[;&|()`\n]/)
    .flatMap((command) => command.match(/\S+/g)?.find((word) => !SHELL_WORDS.test(word)) ?? [])
    .map((path) => fileNameOf(path))
    .filter((found) => /^[\w.+-]+$/.test(found) && !SILENT_BUILT_INS.test(found));
}
