import type { Header, RequestHead } from "./http.ts";

/** Replaces credentials as they were replaced in the file, so that a live request can be compared with a recorded one. */
export interface Sanitizer {
  /**
   * While this stays the same, so does what `body` makes of an object in a JSON list, whatever is around that.
   * Undefined where it depends on more, as it does with the user's patterns.
   */
  revision?(): number | undefined;
  /** The URL and the headers. */
  head(request: RequestHead): RequestHead;
  /** A whole body without its content encoding, or a WebSocket message, which has no headers. */
  body(bytes: Uint8Array, headers: readonly Header[]): Uint8Array;
  /** What stands for a value that a protocol knows to be a password, given as one character a byte. */
  credential(value: string): string;
  /** A program and its arguments. */
  command(words: readonly string[]): string[];
  /** A path, or any other short text. */
  text(text: string): string;
}
