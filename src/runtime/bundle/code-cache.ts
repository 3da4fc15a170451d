// The file is a CRC-32 of the rest, a line of JSON with each piece's key and length, and the pieces. V8 doesn't check what it is
// given, and can crash on damaged code.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { crc32 } from "node:zlib";
import { requireTrusted } from "../files/trusted-path.ts";
import { cachePath, privateFolder, writePrivate } from "../private-cache.ts";

const SUM_BYTES = 4;

export type CompiledCode = ReadonlyMap<string, Buffer>;

/** Keeps what V8 has compiled from one start to the next. */
export interface CodeCache {
  readonly kept: CompiledCode;
  /** Never throws. */
  write(code: () => CompiledCode): void;
}

/** Undefined if the user wants none, or there is no safe place: what the file holds gets run. */
export function codeCache(command: string): CodeCache | undefined {
  // Node 21, 22.0 and 22.1 have no `crc32`.
  if (process.env.NODE_DISABLE_COMPILE_CACHE || !crc32) return undefined;
  try {
    requireTrusted(cachePath());
    const name = `compiled-${command}-${process.version}-${process.arch}`;
    // The folder is made only at the end, so that the program doesn't find a new one in its home.
    const kept = existsSync(cachePath()) ? readCode(join(privateFolder(), name)) : new Map();
    return { kept, write: (code) => writePrivate(name, () => encoded(code())) };
  } catch {
    return undefined;
  }
}

function readCode(path: string): CompiledCode {
  const code = new Map<string, Buffer>();
  try {
    const file = readFileSync(path);
    if (file.readUInt32BE(0) !== crc32(file.subarray(SUM_BYTES))) return code;
    let at = file.indexOf("\n", SUM_BYTES) + 1;
    const lengths: [string, number][] = JSON.parse(file.toString("utf8", SUM_BYTES, at));
    for (const [key, length] of lengths) {
      code.set(key, file.subarray(at, at + length));
      at += length;
    }
  } catch {
    // There is none yet, or it is empty.
  }
  return code;
}

function encoded(code: CompiledCode): Buffer {
  const lengths = JSON.stringify(Array.from(code, ([key, { length }]) => [key, length]));
  const file = Buffer.concat([Buffer.alloc(SUM_BYTES), Buffer.from(`${lengths}\n`), ...code.values()]);
  file.writeUInt32BE(crc32(file.subarray(SUM_BYTES)));
  return file;
}
