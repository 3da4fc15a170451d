import { expect, test } from "bun:test";
import { parseIgnoreRule } from "../../src/match/ignore-rule.ts";
import { OutputComparison } from "../../src/match/output-comparison.ts";

const piecesOf = (text, size) =>
  (text.match(new RegExp(`.{1,${size}}`, "gs")) ?? []).map((piece) => Buffer.from(piece));

function compare(recorded, actual, options = {}) {
  const [first, ...others] = [1, 3, 1000].map((size) => {
    const stored = piecesOf(recorded, size + 1).map((bytes) => ({ size: bytes.length, read: () => bytes }));
    const comparison = new OutputComparison(stored, options);
    for (const piece of piecesOf(actual, size)) comparison.add(piece);
    return comparison.difference();
  });
  for (const other of others) expect(other).toEqual(first);
  return first;
}

test.each([
  ["a\nb\n", "a\nb\n", undefined],
  ["a\nb\nsame 1\nz\n", "a\nb\nsame 2\nz\n", { line: 3, recorded: "same 1", actual: "same 2" }],
  ["a\n", "a\nmore\n", { line: 2, recorded: null, actual: "more" }],
  ["a\nmore\n", "a\n", { line: 2, recorded: "more", actual: null }],
])("%j against %j", (recorded, actual, difference) => {
  expect(compare(recorded, actual)).toEqual(difference);
});

test("a long line is shown around its difference", () => {
  const [before, after] = ["x".repeat(5000), "y".repeat(5000)];
  expect(compare(`${before}1${after}`, `${before}2${after}`).actual).toBe(`…${"x".repeat(100)}2${"y".repeat(99)}…`);
});

test("colour counts only between runs with the same kind of stdout", () => {
  expect(compare("n: 1\n", "n: \x1b[33m1\x1b[39m\n", { ignoreStyling: true })).toBeUndefined();
  expect(compare("n: 1\n", "n: \x1b[33m1\x1b[39m\n").line).toBe(1);
});

test("an unfinished recording may be outrun, but not contradicted", () => {
  expect(compare("a\n", "a\nb\n", { recordedIsPrefix: true })).toBeUndefined();
  expect(compare("a\n", "b\n", { recordedIsPrefix: true }).line).toBe(1);
});

test("output rules apply to whole lines, however the output is cut, and to nothing else in them", () => {
  const rules = [parseIgnoreRule(String.raw`output:/(?<=^took )\d+/`)];
  expect(compare("é\ntook 5 ms\ntook 12", "é\ntook 104 ms\ntook 3", { rules })).toBeUndefined();
  expect(compare("took 5 ms\nit took 5\n", "took 6 ms\nit took 6\n", { rules })).toMatchObject({ line: 2 });
  expect(compare("took 5 ms\nto", "took 6 ms\ntook 7\n", { rules, recordedIsPrefix: true })).toBeUndefined();
});
