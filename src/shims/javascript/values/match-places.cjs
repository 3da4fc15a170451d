/** @import { KeptFrame, KeptPlace, Place } from "./types.d.ts" */
const { fragmentsOf, wordsOf } = require("./source-text.cjs");

/**
 * Whether `place` is what an edit made of `old`, so that no read can have the old key any more.
 * @param {Place} place
 * @param {KeptPlace} old
 * @param {ReadonlySet<string>} recordedLines
 * @returns {boolean}
 */
function isEditOf({ kept, frames }, old, recordedLines) {
  const [site] = frames;
  if (!site || kept.source !== old.source || kept.library !== old.library || old.frames.length === 0) return false;
  if (kept.caller === old.caller) {
    if (kept.frames.length !== old.frames.length) return false;
  } else if (fragmentsOf(site.file).filter(({ hash }) => hash === kept.frames[0]?.hash).length !== 1) {
    // The function that had this line may still have it.
    return false;
  }
  return old.frames.every((before, index) => {
    const [frame, now] = [frames[index], kept.frames[index]];
    if (!frame || !now) return false;
    return (
      now.hash === before.hash || (now.file === before.file && heirOf(before, frame.file, recordedLines) === now.hash)
    );
  });
}

/**
 * @param {KeptFrame} old
 * @param {string} file
 * @param {ReadonlySet<string>} recordedLines
 * @returns {string | undefined} The hash of the one line that is most like a line that is gone.
 */
function heirOf(old, file, recordedLines) {
  const fragments = fragmentsOf(file);
  if (fragments.some(({ hash }) => hash === old.hash)) return undefined;
  const oldWords = new Set(old.words.split(" "));
  let best = 0.5;
  let heir;
  for (const { hash, text } of fragments) {
    if (recordedLines.has(hash)) continue;
    const words = wordsOf(text);
    const likeness = (2 * words.filter((word) => oldWords.has(word)).length) / (words.length + oldWords.size);
    if (likeness >= best) heir = likeness > best ? hash : undefined;
    best = Math.max(best, likeness);
  }
  return heir;
}

/**
 * Whether two places differ at most in who awaited the read. That shows only if the caller was waiting by then.
 * @param {KeptPlace} one
 * @param {KeptPlace} other
 * @returns {boolean}
 */
function differsByTiming(one, other) {
  /** @type {(place: KeptPlace) => string} */
  const certain = ({ source, library, caller, frames }) =>
    [source, library, caller, ...frames.filter(({ isAsync }) => !isAsync).map(({ hash }) => hash)].join();
  return certain(one) === certain(other);
}

module.exports = { differsByTiming, isEditOf };
