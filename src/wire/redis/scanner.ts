// Reads RESP2 and RESP3, as https://github.com/redis/redis-specifications describes them. Input is byte text: one
// character a byte. Only an unfinished line is held, so a value may be of any size and any depth.

/** The longest simple string or error. Blobs have no limit. */
export const MAX_LINE = 1024 * 1024;

/** The input isn't RESP, or is past a limit. */
export class RespError extends Error {
  override readonly name = "RespError";
}

/** Told of each token, in order. A `type` is the token's first character. */
export interface RespVisitor {
  /** A token of one line: a simple value, a null, or the head of an aggregate with the `count` values that follow. */
  line(type: string, text: string, count: number | undefined): void;
  /** A blob begins. One that comes in chunks has no size. */
  open(type: string, size: number | undefined): void;
  /** `at` is where this part of the blob is in the input. */
  content(text: string, at: number): void;
  close(): void;
}

const SIMPLE = "+-:_,#(";
const BLOBS = "$=!";
const AGGREGATES = "*~>%|";
const SIZE = /^\d{1,15}$/;

export class RespScanner {
  #expects: "token" | "content" | "line-end" | "chunk" = "token";
  #line = "";
  /** How many values the one at the top still lacks, itself included. */
  #missing = 1;
  #contentLeft = 0;
  #isChunked = false;

  /**
   * Reads up to the end of one value at the top, and returns where that is. Returns undefined if the text ends first.
   * After it has thrown, the scanner is of no more use.
   */
  scan(text: string, from: number, visitor?: RespVisitor): number | undefined {
    let at = from;
    while (at < text.length) {
      if (this.#expects === "content") {
        const end = Math.min(text.length, at + this.#contentLeft);
        visitor?.content(text.slice(at, end), at);
        this.#contentLeft -= end - at;
        if (this.#contentLeft === 0) this.#expects = "line-end";
        at = end;
        continue;
      }
      const end = text.indexOf("\n", at) + 1 || text.length;
      const line = this.#line + text.slice(at, end);
      at = end;
      this.#checkStart(line);
      this.#line = line.endsWith("\n") ? "" : line;
      if (this.#line !== "") break;
      if (!line.endsWith("\r\n")) throw new RespError("a line ends without a carriage return");
      this.#take(line.slice(0, -2), visitor);
      if (this.#missing > 0) continue;
      this.#missing = 1;
      return at;
    }
    return undefined;
  }

  /** Scans every value in the text. */
  scanAll(text: string, visitor: RespVisitor): void {
    for (let at: number | undefined = 0; at !== undefined; ) at = this.scan(text, at, visitor);
  }

  /** Bytes that can't be RESP are refused at once, and not when their line ends. */
  #checkStart(line: string): void {
    if (line.length > MAX_LINE) throw new RespError(`a line is longer than ${MAX_LINE} bytes`);
    if (this.#expects === "line-end" && !"\r\n".startsWith(line))
      throw new RespError("a string is longer than its size");
    if (this.#expects === "token" && !(SIMPLE + BLOBS + AGGREGATES).includes(line.charAt(0)))
      throw new RespError(`no value begins with the byte ${line.charCodeAt(0)}`);
  }

  #take(line: string, visitor: RespVisitor | undefined): void {
    const [type, text] = [line.charAt(0), line.slice(1)];
    if (this.#expects === "chunk") {
      if (type !== ";") throw new RespError("a string in chunks lacks its last chunk");
      if (text === "0") this.#closeBlob(visitor);
      else this.#expectContent(sizeIn(text));
    } else if (this.#expects === "line-end") {
      if (this.#isChunked) this.#expects = "chunk";
      else this.#closeBlob(visitor);
    } else if (SIMPLE.includes(type) || (text === "-1" && "$*".includes(type))) {
      visitor?.line(type, text, undefined);
      this.#missing--;
    } else if (BLOBS.includes(type)) {
      const size = text === "?" ? undefined : sizeIn(text);
      visitor?.open(type, size);
      this.#isChunked = size === undefined;
      if (size === undefined) this.#expects = "chunk";
      else this.#expectContent(size);
    } else {
      const count = sizeIn(text) * (type === "%" || type === "|" ? 2 : 1);
      visitor?.line(type, text, count);
      // Attributes only say something about the value after them, which is still to come.
      this.#missing += type === "|" ? count : count - 1;
    }
  }

  #expectContent(size: number): void {
    this.#contentLeft = size;
    this.#expects = size > 0 ? "content" : "line-end";
  }

  #closeBlob(visitor: RespVisitor | undefined): void {
    visitor?.close();
    this.#expects = "token";
    this.#missing--;
  }
}

function sizeIn(text: string): number {
  if (!SIZE.test(text)) throw new RespError("a size isn't a number of at most 15 digits");
  return Number(text);
}
