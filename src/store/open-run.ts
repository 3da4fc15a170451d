// Opens a run wherever it is. For a plain file, nothing else of this folder is loaded.
import { readAnyInstance } from "../format/any-instance.ts";
import { decodeLatin1 } from "../model/bytes.ts";
import type { ByteSource } from "../model/files.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { mayBeStoredRun, type Opener, type Reading } from "./reading.ts";

const AGE_FILE = /^(?:age-encryption\.org\/|(?:\xef\xbb\xbf)?\s*-----BEGIN AGE ENCRYPTED FILE)/;

/** Opens an instance, ours or the Go tool's, for the length of one task. The run's bodies can't be read after it. */
export function withRun<T>(
  runtime: Runtime,
  path: string,
  task: (run: Run) => T | Promise<T>,
  reading: Reading = {},
): Promise<T> {
  return withSource(
    runtime,
    path,
    async (source) => task(await readAnyInstance(source, runtime.codecs, path, reading)),
    reading,
  );
}

export async function withSource<T>(
  runtime: Runtime,
  path: string,
  task: (source: ByteSource) => T | Promise<T>,
  reading: Reading = {},
): Promise<T> {
  const source = await openSource(runtime, path, reading);
  try {
    return await task(source);
  } finally {
    source.close();
  }
}

/** The bytes of a file, an encrypted file or a stored run. */
export async function openSource(runtime: Runtime, path: string, reading: Reading): Promise<ByteSource> {
  const { opener = async (): Promise<Opener> => new (await import("./stores.ts")).Stores(runtime, reading) } = reading;
  const stored = mayBeStoredRun(runtime.files, path) ? await (await opener()).open(path, reading) : undefined;
  if (stored) return stored;
  const source = runtime.files.open(path);
  return isEncrypted(source) ? (await opener()).decrypt(source, path) : source;
}

export function isEncrypted(source: ByteSource): boolean {
  return AGE_FILE.test(decodeLatin1(source.read(0, 64)));
}
