import { diffArrays } from "diff/lib/diff/array.js";

const CONTEXT = 3;
/** The search costs the square of its edits, and at worst their product with the lines. These bound both, with no clock. */
const MOST_EDITS = 2000;
const MOST_STEPS = 100_000_000;
const NO_NEWLINE = "\\ No newline at end of file";

export interface Hunks {
  readonly added: number;
  readonly removed: number;
  /** The hunks of a unified diff, line by line, without the line feeds. */
  lines(): Generator<string>;
}

/** The lines from `from` up to `to` gave way to those from `newFrom` up to `newTo`. */
interface Replacement {
  readonly from: number;
  readonly to: number;
  readonly newFrom: number;
  readonly newTo: number;
}

/** Where the shortest diff would take too long to find, all between the first and the last change is replaced. */
export function hunksOf(beforeText: string, afterText: string): Hunks {
  const [before, after] = [linesOf(beforeText), linesOf(afterText)];
  const replacements = replacementsOf(before, after);
  return {
    added: replacements.reduce((sum, { newFrom, newTo }) => sum + newTo - newFrom, 0),
    removed: replacements.reduce((sum, { from, to }) => sum + to - from, 0),
    *lines(): Generator<string> {
      for (const group of neighbours(replacements)) yield* hunkLines(group, before, after);
    },
  };
}

/** Each keeps its line feed, so that a last line without one differs from the same line with one. */
function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function replacementsOf(before: readonly string[], after: readonly string[]): Replacement[] {
  let [from, to, newTo] = [0, before.length, after.length];
  while (from < to && from < newTo && before[from] === after[from]) from++;
  for (; to > from && newTo > from && before[to - 1] === after[newTo - 1]; newTo--) to--;
  const replacements: Replacement[] = [];
  let next = { from, newFrom: from };
  const keep = (old: number, now: number): void => {
    if (old > next.from || now > next.newFrom) replacements.push({ ...next, to: old, newTo: now });
    next = { from: old + 1, newFrom: now + 1 };
  };
  for (const [old, now] of keptLines(before.slice(from, to), after.slice(from, newTo))) keep(from + old, from + now);
  keep(to, newTo);
  return replacements;
}

/** The places, before and after, of the lines that stayed. A line that one side lacks can't have, so it costs no edit. */
function* keptLines(before: readonly string[], after: readonly string[]): Generator<[number, number]> {
  const [old, now] = [sharedWith(before, after), sharedWith(after, before)];
  const maxEditLength = Math.min(MOST_EDITS, Math.ceil(MOST_STEPS / (old.lines.length + now.lines.length + 1)));
  let [oldAt, nowAt] = [0, 0];
  for (const { added, removed, count } of diffArrays(old.lines, now.lines, { maxEditLength }) ?? []) {
    if (added) nowAt += count;
    else if (removed) oldAt += count;
    else for (let left = count; left > 0; left--) yield [old.places[oldAt++] ?? 0, now.places[nowAt++] ?? 0];
  }
}

function sharedWith(own: readonly string[], other: readonly string[]): { lines: string[]; places: number[] } {
  const known = new Set(own.length > 0 ? other : []);
  const shared = { lines: [] as string[], places: [] as number[] };
  for (const [place, line] of own.entries()) {
    if (!known.has(line)) continue;
    shared.lines.push(line);
    shared.places.push(place);
  }
  return shared;
}

/** Replacements whose context would touch share a hunk. */
function neighbours(replacements: readonly Replacement[]): Replacement[][] {
  const groups: Replacement[][] = [];
  for (const replacement of replacements) {
    const group = groups.at(-1);
    if (group && replacement.from - (group.at(-1)?.to ?? 0) <= 2 * CONTEXT) group.push(replacement);
    else groups.push([replacement]);
  }
  return groups;
}

function* hunkLines(group: readonly Replacement[], before: string[], after: string[]): Generator<string> {
  const [first, last] = [group[0], group.at(-1)];
  if (!first || !last) return;
  const [lead, trail] = [Math.min(CONTEXT, first.from), Math.min(CONTEXT, before.length - last.to)];
  yield `@@ -${range(first.from - lead, last.to + trail)} +${range(first.newFrom - lead, last.newTo + trail)} @@`;
  let at = first.from - lead;
  for (const { from, to, newFrom, newTo } of group) {
    yield* marked(" ", before.slice(at, from));
    yield* marked("-", before.slice(from, to));
    yield* marked("+", after.slice(newFrom, newTo));
    at = to;
  }
  yield* marked(" ", before.slice(at, at + trail));
}

/** An empty range is named by the line before it, and a count of 1 goes unsaid. */
function range(from: number, to: number): string {
  return to === from ? `${from},0` : to === from + 1 ? `${to}` : `${from + 1},${to - from}`;
}

function* marked(mark: string, lines: readonly string[]): Generator<string> {
  for (const line of lines) yield* line.endsWith("\n") ? [mark + line.slice(0, -1)] : [mark + line, NO_NEWLINE];
}
