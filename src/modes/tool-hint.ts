import type { Excerpt, Span } from "../model/change.ts";
import { fileNameOf } from "../model/paths.ts";
import { quoted } from "../model/printable.ts";
import type { Divergence } from "../model/report.ts";

const MOST_NAMED = 4;
const SHELL = /^(?:ba|da|z|k|a)?sh$/;
/** These begin a shell's command without being the program that prints. */
const SHELL_WORDS =
  /^(?:\w+=.*|[!{}]|if|then|elif|else|fi|do|done|while|until|exec|env|sudo|time|nohup|command|timeout|\d+[smh]?|-.*)$/;
const SILENT_BUILT_INS = /^(?:cd|export|set|unset|source|\.|true|false|test|\[+|exit|for|case|sleep)$/;

/** A changed text is looked for with this much of what stands beside it, since a word or number alone may be anywhere. */
const CONTEXT = 6;
const SHORTEST_TELLING = 4;

/**
 * Suggests `--tool` if commands ran for real, and their output may have caused the first divergence. It didn't if the new
 * text is in the program itself, which `programTexts` gives.
 */
export function toolHint(
  first: Divergence | undefined,
  ran: readonly (readonly string[])[],
  programTexts: () => readonly string[],
): string | undefined {
  const names = [...new Set(ran.flatMap(programsIn))];
  const changed = first && names.length > 0 ? changedPlaces(first) : [];
  const texts = changed.length > 0 ? programTexts() : [];
  const isInProgram = (piece: string): boolean =>
    piece.trim().length >= SHORTEST_TELLING && texts.some((text) => text.includes(piece));
  if (changed.every((spellings) => spellings.some(isInProgram))) return undefined;
  const named = names.slice(0, MOST_NAMED);
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  const flags = named.map((name) => `--tool ${quoted(name)}`).join(" ");
  return `the replay ran ${named.join(", ")}${more} for real; if the difference comes from that output, record with ${flags}`;
}

/** For each place that changed, the pieces of today's text of which any one shows where it came from. */
function changedPlaces(divergence: Divergence): string[][] {
  if (divergence.kind === "stdout" || (divergence.kind === "file" && divergence.problem === "text"))
    return [aroundChange(divergence.recorded ?? "", divergence.actual ?? "")];
  if (divergence.kind === "file") return [[]];
  const changes = "changes" in divergence && divergence.kind !== "changed-answer" ? divergence.changes : undefined;
  const without = (excerpt: Excerpt, left: Span["kind"]): string =>
    excerpt.map(({ kind, text }) => (kind === left ? "" : text)).join("");
  return (changes ?? []).flatMap(({ excerpts }) =>
    excerpts.length > 0 ? excerpts.map((one) => aroundChange(without(one, "added"), without(one, "removed"))) : [[]],
  );
}

function aroundChange(recorded: string, now: string): string[] {
  let [start, end] = [0, now.length];
  while (start < Math.min(end, recorded.length) && now[start] === recorded[start]) start++;
  for (let at = recorded.length; end > start && at > start && now[end - 1] === recorded[at - 1]; at--) end--;
  const [from, to] = [Math.max(0, start - CONTEXT), end + CONTEXT];
  // Where text was only taken out, it is the meeting of both sides that is new.
  const pieces = start === end ? [now.slice(from, to)] : [now.slice(from, end), now.slice(start, to)];
  // A report puts a whole value of JSON in quotes, which the program may spell in another way.
  return pieces.map((piece) => piece.replace(/^["…]|["…]$/g, ""));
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
