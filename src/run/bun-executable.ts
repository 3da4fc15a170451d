// Recognises what `bun build --compile` makes on Linux: a copy of Bun with a program packed into it.
import { decodeLatin1, viewOf } from "../model/bytes.ts";
import type { ByteSource, Files } from "../model/files.ts";

export interface BunExecutable {
  /** It runs only the code that was compiled into it, and exits with an error if it is asked to preload more. */
  readonly refusesPreload: boolean;
}

/** Ends the packed program. */
const TRAILER = "\n---- Bun! ----\n";
/** Bun's runtime is in each of them, so a smaller file needn't be read. */
const LEAST_SIZE = 8 * 1024 * 1024;
const TAIL_SIZE = 1024;
/** In the flags before the trailer, as Bun 1.5.0 writes them for `--aot`. */
const AHEAD_OF_TIME = 0x4000;
/** The arguments that are built into an executable are at the end of its program. */
const STRICT = "--disallow-code-generation-from-strings=strict";

/** Undefined for any other file, and for one that can't be read. */
export function bunExecutableAt(files: Files, path: string): BunExecutable | undefined {
  let source: ByteSource | undefined;
  try {
    source = files.open(path);
    return source.size < LEAST_SIZE ? undefined : inspect(source);
  } catch {
    return undefined;
  } finally {
    source?.close();
  }
}

function inspect(source: ByteSource): BunExecutable | undefined {
  const sectionEnd = endOfSection(source, ".bun");
  // Bun 1.2 has no such section, and appends the program to the file.
  const tail = source.read((sectionEnd ?? source.size) - TAIL_SIZE, TAIL_SIZE);
  const text = decodeLatin1(tail);
  const trailer = text.lastIndexOf(TRAILER);
  if (trailer < 0) return undefined;
  const flags = sectionEnd === undefined ? 0 : viewOf(tail).getUint32(trailer - 4, true);
  return { refusesPreload: (flags & AHEAD_OF_TIME) !== 0 || text.includes(STRICT) };
}

/** For a 64-bit little-endian ELF file, whose layout is in elf(5). */
function endOfSection(source: ByteSource, name: string): number | undefined {
  if (decodeLatin1(source.read(0, 6)) !== "\x7fELF\x02\x01") return undefined;
  const header = viewOf(source.read(0, 64));
  const [entrySize, count] = [64, header.getUint16(60, true)];
  const table = viewOf(source.read(Number(header.getBigUint64(40, true)), count * entrySize));
  const sections = Array.from({ length: count }, (_, index) => ({
    nameAt: table.getUint32(index * entrySize, true),
    offset: Number(table.getBigUint64(index * entrySize + 24, true)),
    size: Number(table.getBigUint64(index * entrySize + 32, true)),
  }));
  const namesAt = sections[header.getUint16(62, true)];
  const names = namesAt ? decodeLatin1(source.read(namesAt.offset, Math.min(namesAt.size, 65536))) : "";
  const section = sections.find(({ nameAt }) => names.startsWith(`${name}\0`, nameAt));
  return section && section.offset + section.size;
}
