/** @import { Frame, WorkerLoop } from "./types.d.ts" */
const { inSource, linesOf } = require("./source-text.cjs");

/** Ways to take the next job. The group is the list, iterator or counter, which the workers must share. */
const FROM_LIST = /(?<![.\w$])([\w$]+)\.(?:shift|pop|next)\(\)/;
const BY_COUNTER = /[=[]\s*([\w$]+)\+\+/;
const FROM_ITERATOR = /\bfor\b.* of ([\w$]+)\)/;
const ENDLESS = /^\s*(?:while\s*\(true\)|for\s*\(;;\)|do\b)/;
const LOOP = /^\s*(?:while|for|do)\b/;
/** A longer line is minified, and its indentation says nothing. */
const LONGEST_LINE = 240;

/** @type {Map<string, WorkerLoop[]>} By file. */
const loops = new Map();

/**
 * @param {string} file
 * @returns {WorkerLoop[]} The loops of async functions that take their jobs from outside the function.
 */
function workerLoopsIn(file) {
  let found = loops.get(file);
  if (!found) {
    const lines = linesOf(file).map((line) => (line.length > LONGEST_LINE ? "" : line));
    found = lines.flatMap((line, index) => (LOOP.test(line) ? (workerLoopAt(lines, index) ?? []) : []));
    loops.set(file, found);
  }
  return found;
}

/**
 * @param {Frame} frame
 * @returns {WorkerLoop | undefined}
 */
function workerLoopAround(frame) {
  const { line } = inSource(frame);
  return workerLoopsIn(frame.file).find(({ first, last }) => first <= line && line <= last);
}

/**
 * @param {string[]} lines
 * @param {number} head The index of a loop's first line.
 * @returns {WorkerLoop | undefined}
 */
function workerLoopAt(lines, head) {
  const start = functionStart(lines, head);
  if (start === undefined) return undefined;
  const end = loopEnd(lines, head);
  const body = lines.slice(head, end + 1);
  // A job is taken in the loop's head or first statements, before anything is awaited.
  const opening = body.slice(0, body.findIndex((line) => /\bawait\b/.test(line)) + 1).join("\n");
  const isShared = [FROM_LIST, BY_COUNTER, FROM_ITERATOR].some((take) => {
    const name = take.exec(opening)?.[1]?.replaceAll("$", "\\$");
    if (!name) return false;
    const word = new RegExp(`(?<![\\w$])${name}(?![\\w$])`);
    const declaration = new RegExp(`\\b(?:const|let|var) ${name}(?![\\w$])`);
    if (word.test(lines.slice(start, head).join("\n")) || declaration.test(opening)) return false;
    // A loop that ends for another reason, such as a number of turns, only borrows or counts something.
    if (!word.test(body[0] ?? "") && !ENDLESS.test(body[0] ?? "")) return false;
    if (take === BY_COUNTER) return new RegExp(`\\.length\\b|\\[${name}\\+\\+\\]`).test(opening);
    // Each `for … of` goes through a whole array by itself. Only an iterator is used up together.
    const iterator = new RegExp(`${name} = .*(?:\\.(?:entries|values|keys)|\\[Symbol\\.iterator\\])\\(\\);?$`);
    return take === FROM_LIST || lines.some((line) => iterator.test(line));
  });
  const isMapped = /\.map\(\s*async\b/.test(lines[start] ?? "");
  return isShared ? { first: head + 1, last: end + 1, isMapped } : undefined;
}

/**
 * @param {string[]} lines
 * @param {number} head
 * @returns {number | undefined} The index of the line that opens the async function around a loop.
 */
function functionStart(lines, head) {
  let depth = indentation(lines[head] ?? "");
  for (let index = head - 1; index >= 0 && depth > 0; index--) {
    const line = lines[index] ?? "";
    // The end of a list of parameters is indented like its start.
    if (/^\s*(?:$|[)}\]/*])/.test(line) || indentation(line) >= depth) continue;
    if (/\basync\b/.test(line)) return index;
    if (/\bfunction\b|=>/.test(line)) return undefined;
    depth = indentation(line);
  }
  return undefined;
}

/**
 * @param {string[]} lines
 * @param {number} head
 * @returns {number}
 */
function loopEnd(lines, head) {
  const text = (lines[head] ?? "").replace(/\s*(?:\/\/.*)?$/, "");
  if (!text.endsWith("{")) return /[;}]$|\bawait\b/.test(text) ? head : head + 1;
  const closing = `${text.slice(0, indentation(text))}}`;
  let end = head + 1;
  while (end < lines.length && !lines[end]?.startsWith(closing)) end++;
  return end;
}

/** @type {(line: string) => number} */
const indentation = (line) => line.length - line.trimStart().length;

module.exports = { workerLoopAround, workerLoopsIn };
