/** @import { Fragment, Frame } from "./types.d.ts" */
const { readFileSync } = require("node:fs");
const { findSourceMap } = require("node:module");
const { fileURLToPath } = require("node:url");
const { hash } = require("./hash.cjs");

/** A longer line is taken for minified, and split into statements. */
const LONG_LINE = 240;
const STATEMENT_END = /(?<=[;}]|\)\{|=>\{)/;
const IS_NODE = typeof Bun === "undefined" && typeof Deno === "undefined";

/** @type {Map<string, string[]>} */
const lines = new Map();
/** @type {Map<string, Fragment[]>} */
const fragments = new Map();

/**
 * @param {string} file
 * @returns {string[]} None if it can't be read.
 */
function linesOf(file) {
  if (!lines.has(file)) {
    try {
      const text = readFileSync(file.startsWith("file:") ? fileURLToPath(file) : file, "utf8");
      lines.set(file, text.split(/\r\n|[\n\r\u2028\u2029]/));
    } catch {
      lines.set(file, []);
    }
  }
  return lines.get(file) ?? [];
}

/** @type {(line: string) => string[]} */
const split = (line) => (line.length > LONG_LINE ? line.split(STATEMENT_END) : [line]);

/** @type {(text: string) => Fragment} A formatter's spaces, quotes and last semicolon don't count. */
const toFragment = (text) => ({ text: text.trim(), hash: hash(text.replace(/\s|;\s*$/g, "").replaceAll("'", '"')) });

/**
 * @param {string} file
 * @returns {Fragment[]}
 */
function fragmentsOf(file) {
  if (!fragments.has(file)) fragments.set(file, linesOf(file).flatMap(split).map(toFragment));
  return fragments.get(file) ?? [];
}

/** @type {(file: string) => import("node:module").SourceMap | undefined} */
let sourceMapOf = (file) => (IS_NODE && /\.[cm]?tsx?$/.test(file) ? findSourceMap(file) : undefined);

/**
 * For a test runner that compiles files itself, and keeps their source maps from the runtime.
 * @param {typeof sourceMapOf} find
 * @returns {void}
 */
function addSourceMaps(find) {
  const usual = sourceMapOf;
  sourceMapOf = (file) => find(file) ?? usual(file);
}

/**
 * Node gives positions in the code that a TypeScript loader made. Bun and Deno map them back themselves.
 * @param {Frame} frame
 * @returns {Frame}
 */
function inSource(frame) {
  const entry = sourceMapOf(frame.file)?.findEntry(frame.line - 1, frame.column - 1);
  if (!entry || !("originalLine" in entry)) return frame;
  return { ...frame, line: entry.originalLine + 1, column: entry.originalColumn + 1 };
}

/**
 * @param {Frame} frame
 * @returns {Fragment} Where there is no source, the position stands for it.
 */
function fragmentAt({ file, line, column }) {
  let end = 0;
  const pieces = split(linesOf(file)[line - 1] ?? "");
  for (const piece of pieces) {
    end += piece.length;
    if (piece && (column <= end || pieces.length === 1)) return toFragment(piece);
  }
  return { text: "", hash: hash(`${line}:${column}`) };
}

/**
 * @param {string} text
 * @returns {string[]} Short hashes, enough to tell how alike two lines are.
 */
function wordsOf(text) {
  const words = [...new Set(text.match(/[\p{L}\d_$]+/gu))].slice(0, 32);
  return words.map((word) => hash(word).slice(4, 7));
}

module.exports = { addSourceMaps, fragmentAt, fragmentsOf, inSource, linesOf, wordsOf };
