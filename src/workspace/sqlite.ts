// A database that another process is writing is several files that change together, so each read alone may belong to a
// different moment. https://sqlite.org/fileformat2.html has the layouts.
import { decodeLatin1, equalBytes, NO_BYTES } from "../model/bytes.ts";
import type { Disk } from "../model/disk.ts";

const LOG_HEADER_BYTES = 32;
const PATIENCE_MS = 5000;
/** How long to wait for a moment between transactions. A journal may also stay for good, as it does after a crash. */
const JOURNAL_PATIENCE_MS = 300;

export function isDatabase(bytes: Uint8Array): boolean {
  return bytes[0] === 0x53 && decodeLatin1(bytes.subarray(0, 16)) === "SQLite format 3\0";
}

/** A database and its companions as of one moment, by what they add to its name. Undefined if it never held still. */
export async function readDatabase(disk: Disk, path: string): Promise<Map<string, Uint8Array> | undefined> {
  for (const start = performance.now(); performance.now() < start + PATIENCE_MS; ) {
    const read = tryReading(disk, path);
    // A journal that came only just now may be missing from the list of files, and then nothing would undo its work.
    if (read && (!read.get("-journal")?.length || performance.now() > start + JOURNAL_PATIENCE_MS)) return read;
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
  return undefined;
}

/**
 * With a write-ahead log, the database only ever gets pages that the log has, until the log starts again under a new
 * header. So the database and then the log are a true pair if that header stayed. Without one, the database must have
 * stood still, and a journal that is read meanwhile undoes whatever transaction was under way.
 */
function tryReading(disk: Disk, path: string): Map<string, Uint8Array> | undefined {
  const companion = (suffix: string, most?: number): Uint8Array => {
    try {
      return disk.read(path + suffix, most);
    } catch {
      // It comes and goes with transactions.
      return NO_BYTES;
    }
  };
  const header = companion("-wal", LOG_HEADER_BYTES);
  const earlierJournal = companion("-journal");
  const database = disk.read(path);
  const [log, journal] = [companion("-wal"), companion("-journal")];
  const isSameLog = equalBytes(header, companion("-wal", LOG_HEADER_BYTES));
  const isStill = header.length > 0 || (equalBytes(earlierJournal, journal) && equalBytes(database, disk.read(path)));
  if (!isSameLog || !isStill) return undefined;
  return new Map(Object.entries({ "": database, "-wal": log, "-journal": journal }));
}
