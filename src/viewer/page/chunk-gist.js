/** Where the model APIs put the new piece of a streamed reply. */
const DELTA =
  /"(?:content|text|thinking|reasoning|reasoning_content|delta|partial_json|arguments)": ?("(?:[^"\\]|\\.)+")/g;
const SEARCHED = 4000;

/**
 * The events of a stream all start alike, so a chunk is told by the words that it adds, if it has any.
 * @type {(chunk: string) => string}
 */
export const chunkGist = (chunk) => {
  const start = chunk.slice(0, SEARCHED);
  return Array.from(start.matchAll(DELTA), ([, words]) => words).join(" ") || start.replace(/^event:.*\s+data: ?/, "");
};
