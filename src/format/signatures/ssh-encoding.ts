import { concatBytes, decodeBase64, decodeLatin1, encodeBase64, encodeLatin1, viewOf } from "../../model/bytes.ts";

/** SSH's strings, one after another: each is a 4-byte length and its bytes. */
export function sshStrings(...values: readonly (string | Uint8Array)[]): Uint8Array {
  return concatBytes(
    values.flatMap((value) => {
      const length = new Uint8Array(4);
      viewOf(length).setUint32(0, value.length);
      return [length, typeof value === "string" ? encodeLatin1(value) : value];
    }),
  );
}

/** Never throws: past the end it gives what is left, and `overran` says so. */
export class SshReader {
  overran = false;
  #rest: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#rest = bytes;
  }

  take(length: number): Uint8Array {
    if (length > this.#rest.length) this.overran = true;
    const taken = this.#rest.subarray(0, length);
    this.#rest = this.#rest.subarray(length);
    return taken;
  }

  number(): number {
    return this.take(4).reduce((value, byte) => value * 256 + byte, 0);
  }

  string(): Uint8Array {
    return this.take(this.number());
  }

  text(): string {
    return decodeLatin1(this.string());
  }
}

export function fromBase64(text: string): Uint8Array | undefined {
  try {
    return decodeBase64(text);
  } catch {
    return undefined;
  }
}

export function armor(label: string, bytes: Uint8Array): string {
  return `-----BEGIN ${label}-----\n${encodeBase64(bytes).replace(/.{1,70}/g, "$&\n")}-----END ${label}-----\n`;
}

/** White space doesn't count, so a key survives CRLF, indentation and being pasted as one line. */
export function unarmor(label: string, text: string): Uint8Array | undefined {
  const opening = `-----BEGIN ${label}-----`;
  const start = text.indexOf(opening);
  const end = text.indexOf(`-----END ${label}-----`, start);
  return start < 0 || end < 0 ? undefined : fromBase64(text.slice(start + opening.length, end).replace(/\s/g, ""));
}
