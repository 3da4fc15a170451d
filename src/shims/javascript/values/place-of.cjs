/** @import { CallChain, Place } from "./types.d.ts" */
const { basename } = require("node:path");
const { hash } = require("./hash.cjs");
const { fragmentAt, inSource, wordsOf } = require("./source-text.cjs");

/** @type {Map<string, Place>} By position, so that the source is looked at once. */
const places = new Map();

/**
 * What a read is known by in every run: no line number and no folder is part of its id.
 * @param {string} source
 * @param {CallChain} chain
 * @returns {Place}
 */
function placeOf(source, chain) {
  const { library } = chain;
  let position = `${source} ${library}`;
  for (const { file, line, column } of chain.frames) position += ` ${file}:${line}:${column}`;
  const known = places.get(position);
  if (known) return known;

  const frames = chain.frames.map(inSource);
  const caller = frames[0]?.name ?? "";
  const keptFrames = frames.map((frame) => {
    const { text, hash } = fragmentAt(frame);
    return { file: basename(frame.file), hash, words: wordsOf(text).join(" "), isAsync: frame.isAsync };
  });
  const id = hash([source, library, caller, ...keptFrames.map((frame) => frame.hash)].join("\0"));
  const place = { id, frames, kept: { source, library, caller, frames: keptFrames } };
  places.set(position, place);
  return place;
}

module.exports = { placeOf };
