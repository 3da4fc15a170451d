// Forty bytes of a file can stand for a megabyte. Without a bound on the total, a tiny file could keep a reader busy for hours.
import { CodeInstancesError } from "../../model/errors.ts";
import { formatSize } from "../../model/layout.ts";

const ANY_FILE = 1024 * 1024 * 1024;
/** A conversation of 10,000 turns reaches about half of this. */
const TIMES_ITS_SIZE = 4096;

/** How many bytes the blocks of a file of this size may decode to. */
export function mostDecodedBytes(fileSize: number): number {
  return ANY_FILE + TIMES_ITS_SIZE * fileSize;
}

export function standsForTooMuch(name: string, fileSize: number): CodeInstancesError {
  const most = formatSize(mostDecodedBytes(fileSize));
  return new CodeInstancesError(
    "limit",
    `${name} stands for more than ${most}, the limit for a file of ${formatSize(fileSize)} (1 GiB and ${TIMES_ITS_SIZE} times its size)`,
  );
}
