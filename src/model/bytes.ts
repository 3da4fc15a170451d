export const NO_BYTES: Uint8Array = new Uint8Array(0);

const encoder = new TextEncoder();
const lenientDecoder = new TextDecoder("utf-8", { ignoreBOM: true });
const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function concatBytes(pieces: readonly Uint8Array[]): Uint8Array {
  if (pieces.length <= 1) return pieces[0] ?? NO_BYTES;
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function commonPrefixLength(a: Uint8Array, b: Uint8Array): number {
  const limit = Math.min(a.length, b.length);
  const [wordsA, wordsB] = [viewOf(a), viewOf(b)];
  let length = 0;
  while (length + 4 <= limit && wordsA.getInt32(length, true) === wordsB.getInt32(length, true)) length += 4;
  while (length < limit && a[length] === b[length]) length++;
  return length;
}

export function equalBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && commonPrefixLength(a, b) === a.length;
}

export function encodeUtf8(text: string): Uint8Array {
  return encoder.encode(text);
}

/** Invalid sequences become U+FFFD. */
export function decodeUtf8(bytes: Uint8Array): string {
  return lenientDecoder.decode(bytes);
}

/** The text that the bytes spell, or undefined when they are binary. */
export function textOf(bytes: Uint8Array): string | undefined {
  if (bytes.includes(0)) return undefined;
  try {
    return strictDecoder.decode(bytes);
  } catch {
    return undefined;
  }
}

export function encodeLatin1(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** One character a byte. `TextDecoder("latin1")` won't do: it means Windows-1252. */
export function decodeLatin1(bytes: Uint8Array): string {
  let text = "";
  for (let offset = 0; offset < bytes.length; offset += 8192) {
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(offset, offset + 8192));
  }
  return text;
}

export function encodeBase64(bytes: Uint8Array): string {
  return btoa(decodeLatin1(bytes));
}

/** Throws if the text isn't base64. */
export function decodeBase64(text: string): Uint8Array {
  return encodeLatin1(atob(text));
}

const HEX_PAIRS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

export function hexOf(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => HEX_PAIRS[byte]).join("");
}

export function randomHex(byteCount: number): string {
  return hexOf(crypto.getRandomValues(new Uint8Array(byteCount)));
}

/** As git decides it: by a NUL among the first 8,000 bytes. */
export function looksBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0);
}
