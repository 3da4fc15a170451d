// A file of any size, a piece at a time.
import { createSHA256, type IHasher } from "hash-wasm";
import { concatBytes } from "../model/bytes.ts";
import type { ByteSource } from "../model/files.ts";
import type { Pieces } from "../model/store-files.ts";
import { checkpoints, type Progress, type Watch } from "../model/watch.ts";

/** Small enough that a recorder which is pushing holds up no call for long. */
const PIECE_BYTES = 256 * 1024;

export async function* piecesOf(
  source: ByteSource,
  size = source.size,
  watch: Watch = {},
  phase: Progress["phase"] = "reading",
): AsyncGenerator<Uint8Array> {
  const checkpoint = checkpoints(watch);
  for (let done = 0; done < size; ) {
    const length = Math.min(PIECE_BYTES, size - done);
    yield source.read(done, length);
    done += length;
    await checkpoint({ phase, done, total: size });
  }
}

/** Each takes a WebAssembly memory of its own, so they are used again. */
const idleHashers: IHasher[] = [];

/** SHA-256, in hex. */
export async function hashOf(pieces: Pieces): Promise<string> {
  const hasher = (idleHashers.pop() ?? (await createSHA256())).init();
  for await (const piece of pieces) hasher.update(piece);
  const hash = hasher.digest("hex");
  idleHashers.push(hasher);
  return hash;
}

/** For what is small enough to hold. */
export async function joined(pieces: Pieces): Promise<Uint8Array> {
  const all: Uint8Array[] = [];
  for await (const piece of pieces) all.push(piece.slice());
  return concatBytes(all);
}

/** Reads all of a small file, and closes it. */
export function readAndClose(source: ByteSource): Uint8Array {
  try {
    return source.read(0, source.size);
  } finally {
    source.close();
  }
}

export function followedBy(source: ByteSource, tail: Uint8Array): ByteSource {
  return {
    size: source.size + tail.length,
    read(offset, length): Uint8Array {
      const head = source.read(offset, length);
      const rest = tail.subarray(Math.max(0, offset - source.size), Math.max(0, offset + length - source.size));
      return rest.length > 0 ? concatBytes([head, rest]) : head;
    },
    close: () => source.close(),
  };
}
