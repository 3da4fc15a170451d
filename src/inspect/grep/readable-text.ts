const PIECE_CHARACTERS = 1024 * 1024;
const MAX_LINE_CHARACTERS = 64 * PIECE_CHARACTERS;

/** The text in pieces of bounded size, cut between lines unless a line alone is too long. */
export function* inWholeLines(bytes: Iterable<Uint8Array>): Generator<string> {
  const decoder = new TextDecoder();
  let held = "";
  for (const piece of bytes) {
    const text = decoder.decode(piece, { stream: true });
    const cut = held.length < MAX_LINE_CHARACTERS ? text.lastIndexOf("\n") + 1 : text.length;
    if (cut > 0 && held.length + cut >= PIECE_CHARACTERS) {
      yield held + text.slice(0, cut);
      held = text.slice(cut);
    } else held += text;
  }
  held += decoder.decode();
  if (held !== "") yield held;
}

/** Python writes `Müller` as `M\u00fcller`, and PHP writes `/` as `\/`. JSON inside JSON has more backslashes. */
export function withoutJsonEscapes(text: string): string {
  if (!text.includes("\\")) return text;
  return text.replace(/(\\+)(u[\da-f]{4}|\/)?/gi, (whole, _, escaped: string | undefined) => {
    if (escaped === undefined) return whole;
    return escaped === "/" ? "/" : String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
  });
}

export function withoutPercentEscapes(url: string): string {
  const spaced = url.replace(/\?.*/s, (query) => query.replaceAll("+", " "));
  return spaced.replace(/(?:%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}
