import { diffArrays } from "diff/lib/diff/array.js";

/** Positions in two lists. An item that only one list has leaves the other position undefined. */
export type Pair = readonly [before: number | undefined, after: number | undefined];

/** From 0 to 1. Items with no likeness at all are never paired. */
export type Likeness = (before: number, after: number) => number;

const MOST_EDITS = 400;
const MOST_COMPARISONS = 2500;

/** Lines up two lists in order: first the items with equal keys, then what is alike between those. */
export function align(before: readonly string[], after: readonly string[], likeness: Likeness): Pair[] {
  const isFar = before.length + after.length > MOST_EDITS && onlyIn(before, after) + onlyIn(after, before) > MOST_EDITS;
  // The library would find that out only after trying every shorter way.
  const runs = isFar ? undefined : diffArrays([...before], [...after], { maxEditLength: MOST_EDITS });
  const pairs: Pair[] = [];
  let [nextBefore, nextAfter] = [0, 0];
  let removed: number[] = [];
  let added: number[] = [];
  if (!runs) return pairAlike([...before.keys()], [...after.keys()], likeness);
  for (const run of runs) {
    for (let left = run.count; left > 0; left--) {
      if (run.removed) removed.push(nextBefore++);
      else if (run.added) added.push(nextAfter++);
      else {
        if (removed.length + added.length > 0) pairs.push(...pairAlike(removed, added, likeness));
        [removed, added] = [[], []];
        pairs.push([nextBefore++, nextAfter++]);
      }
    }
  }
  return pairs.concat(pairAlike(removed, added, likeness));
}

function onlyIn(these: readonly string[], others: readonly string[]): number {
  const known = new Set(others);
  return these.reduce((count, key) => count + Number(!known.has(key)), 0);
}

/** The pairing in order with the greatest total likeness; by position where there are too many to weigh. */
export function pairAlike(before: readonly number[], after: readonly number[], likeness: Likeness): Pair[] {
  if (before.length * after.length > MOST_COMPARISONS) {
    return Array.from({ length: Math.max(before.length, after.length) }, (_, at) => [before[at], after[at]]);
  }
  const width = after.length + 1;
  const scores = before.map((one) => after.map((other) => likeness(one, other)));
  const totals = new Float64Array((before.length + 1) * width);
  const best = (row: number, column: number): number => totals[row * width + column] ?? 0;
  const paired = (row: number, column: number): number => {
    const score = scores[row]?.[column] ?? 0;
    return score > 0 ? score + best(row + 1, column + 1) : -1;
  };
  for (let row = before.length - 1; row >= 0; row--) {
    for (let column = after.length - 1; column >= 0; column--) {
      totals[row * width + column] = Math.max(paired(row, column), best(row + 1, column), best(row, column + 1));
    }
  }
  const pairs: Pair[] = [];
  for (let row = 0, column = 0; row < before.length || column < after.length; ) {
    const total = best(row, column);
    if (paired(row, column) === total) pairs.push([before[row++], after[column++]]);
    else if (row < before.length && best(row + 1, column) === total) pairs.push([before[row++], undefined]);
    else pairs.push([undefined, after[column++]]);
  }
  return pairs;
}
