// Finds where JSON's values end, in its bytes. Nothing here checks that they are valid.

export const [QUOTE, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [34, 44, 58, 91, 93, 123, 125];
export const BACKSLASH = 92;

export function pastSpace(bytes: Uint8Array, from: number): number {
  let at = from;
  for (let byte = bytes[at]; byte === 32 || byte === 10 || byte === 13 || byte === 9; ) byte = bytes[++at];
  return at;
}

/** Just past the string whose opening quote is at `start`. */
export function endOfString(bytes: Uint8Array, start: number): number {
  for (let quote = bytes.indexOf(QUOTE, start + 1); quote !== -1; quote = bytes.indexOf(QUOTE, quote + 1)) {
    let backslashes = 0;
    while (bytes[quote - backslashes - 1] === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return bytes.length;
}

/** Just past the object or array that opens at `start`, and how many of both that is in all. */
export function endOfContainer(bytes: Uint8Array, start: number): { end: number; containers: number } {
  let [at, depth, containers] = [start, 0, 0];
  do {
    const byte = bytes[at];
    at = byte === QUOTE ? endOfString(bytes, at) : at + 1;
    if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) depth--;
    else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
      depth++;
      containers++;
    }
  } while (depth > 0 && at < bytes.length);
  return { end: at, containers };
}
