import { encodeLatin1, encodeUtf8, textOf } from "../../model/bytes.ts";
import { type Header, headerValue } from "../../model/http.ts";
import { contentEncodings } from "../../wire/content-encoding.ts";

const ESCAPED_BYTE = /[\udc80-\udcff]/u;

/**
 * The bytes of a text that was saved one character a byte, as mitmproxy does where no charset is declared.
 * `size` alone proves nothing, since some tools count characters there.
 */
export function bytesSavedAsLatin1(text: string, headers: readonly Header[], size: number): Uint8Array | undefined {
  if (!/[\x80-\xff]/.test(text) || /[\u0100-\uffff]/.test(text)) return undefined;
  const bytes = encodeLatin1(text);
  if (contentEncodings(headers).length === 0 && Number(headerValue(headers, "content-length")) === bytes.length)
    return bytes;
  return size === bytes.length && textOf(bytes) !== undefined ? bytes : undefined;
}

/** UTF-8, in which Python's half surrogates stand for the bytes that it couldn't decode. */
export function encodeEscapedUtf8(text: string): Uint8Array {
  if (!ESCAPED_BYTE.test(text)) return encodeUtf8(text);
  const bytes = new Uint8Array(text.length * 3);
  let length = 0;
  for (const [, escaped, plain = ""] of text.matchAll(/([\udc80-\udcff]{1,4096})|([^\udc80-\udcff]{1,4096})/gu)) {
    const piece = escaped ? encodeLatin1(escaped) : encodeUtf8(plain);
    bytes.set(piece, length);
    length += piece.length;
  }
  return bytes.slice(0, length);
}
