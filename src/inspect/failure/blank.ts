/** In this order, so that the parts of a time or an id aren't taken for numbers. */
const VARYING: readonly (readonly [RegExp, string])[] = [
  [/\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::\d\d)?(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?)?/g, "<time>"],
  [
    /\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(?:\d+ +)?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d+\b/g,
    "<time>",
  ],
  [/\b\d\d?:\d\d:\d\d(?:[.,]\d+)?/g, "<time>"],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "<id>"],
  [/[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+/g, "<id>"],
  [/(?<=[/\\]tmp)[\w]{8}\b/g, "<id>"],
  [/\b0x[\da-f]+/gi, "<id>"],
];

/** Without the times, ids and numbers that differ between two runs which failed for one reason. */
export function blanked(text: string): string {
  const general = VARYING.reduce((result, [pattern, blank]) => result.replace(pattern, blank), text);
  return (
    general
      .replace(/[a-z\d]+/gi, (word) => (isId(word) ? "<id>" : word))
      .replace(/(?<![\w-])-(?=\d)/g, "")
      // One mark for both, since a short id is sometimes all digits.
      .replace(/\d+(?:[.,]\d+)*|<id>/g, "#")
      .replace(/#(?:[-_]?#)+/g, "#")
  );
}

function isId(word: string): boolean {
  if (/^[\da-f]{6,}$/i.test(word)) return true;
  if (word.length >= 8 && /\d/.test(word)) return !/^(?:[A-Z][a-z]+\d*)+$|^[a-z]+\d+$/.test(word);
  // Names have more vowels than random letters do.
  return word.length >= 20 && word.replace(/[^aeiou]/gi, "").length < word.length / 4;
}
