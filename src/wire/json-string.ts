/**
 * The offset just past the JSON string whose opening quote is at `start`, or the text's length if it never closes.
 * It jumps from quote to quote: a pattern is slower, and can overflow the stack on a string with millions of escapes.
 */
export function endOfJsonString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}
