import { diffArrays } from "diff/lib/diff/array.js";

/** What was replaced, and by what. `at` is its position in the earlier text. */
export interface Edit {
  readonly at: number;
  readonly removed: string;
  readonly added: string;
}

const LETTER = String.raw`(?:(?![\u2e80-\ud7ff\u0e00-\u0eff])[\p{L}\p{N}\p{M}_])`;
/** Dates, ids and decimals stay whole. Scripts without spaces go by the character. */
const WORD = new RegExp(`${LETTER}(?:[-:.']?${LETTER}){0,63}|[^]`, "gu");
const IN_WORD = new RegExp(`${LETTER}|[-:.'\\ud800-\\udfff]`, "u");
const LONGEST_WORD = 48;
const MOST_EDITS = 300;
const LONGEST_ALIGNED = 1 << 20;

/** The words that differ. Texts too far apart to align give one edit, from the first difference to the last. */
export function wordEdits(before: string, after: string): Edit[] {
  const [start, tail] = commonEnds(before, after);
  const [removed, added] = [before.slice(start, before.length - tail), after.slice(start, after.length - tail)];
  const runs =
    removed.length + added.length <= LONGEST_ALIGNED &&
    diffArrays<string>(removed.match(WORD) ?? [], added.match(WORD) ?? [], { maxEditLength: MOST_EDITS });
  if (!runs) return [{ at: start, removed, added }];
  const edits: Edit[] = [];
  let at = start;
  let between = "";
  for (const run of runs) {
    const text = run.value.join("");
    if (run.added || run.removed) {
      // A rewritten phrase reads better whole than word by word around its spaces.
      const last = /^[ ,]{0,2}$/.test(between) ? edits.pop() : undefined;
      edits.push({
        at: last?.at ?? at,
        removed: (last ? last.removed + between : "") + (run.removed ? text : ""),
        added: (last ? last.added + between : "") + (run.added ? text : ""),
      });
    }
    between = run.added || run.removed ? "" : text;
    if (!run.added) at += text.length;
  }
  return edits.map(withoutSharedSpace);
}

function withoutSharedSpace({ at, removed, added }: Edit): Edit {
  const start = Number(removed.startsWith(" ") && added.startsWith(" "));
  const [one, other] = [removed.slice(start), added.slice(start)];
  const end = one.endsWith(" ") && other.endsWith(" ") ? -1 : undefined;
  return { at: at + start, removed: one.slice(0, end), added: other.slice(0, end) };
}

/** The lengths of the shared start and end, short of any word that the difference is in. */
function commonEnds(a: string, b: string): [number, number] {
  const shorter = Math.min(a.length, b.length);
  let start = 0;
  while (start < shorter && a.charCodeAt(start) === b.charCodeAt(start)) start++;
  let tail = 0;
  while (tail < shorter - start && a.charCodeAt(a.length - 1 - tail) === b.charCodeAt(b.length - 1 - tail)) tail++;
  return [
    start - wordLength(start, (step) => a.charAt(start - 1 - step)),
    tail - wordLength(tail, (step) => a.charAt(a.length - tail + step)),
  ];
}

/** A run too long to be a word, such as base64, has no edge worth finding. */
function wordLength(most: number, characterAt: (step: number) => string): number {
  let length = 0;
  while (length < most && length < LONGEST_WORD && IN_WORD.test(characterAt(length))) length++;
  return length < LONGEST_WORD || /[\ud800-\udfff]/.test(characterAt(0)) ? length : 0;
}
