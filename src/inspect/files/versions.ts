import { decodeLatin1, decodeUtf8, encodeLatin1, looksBinary, NO_BYTES } from "../../model/bytes.ts";
import type { FileChange } from "../../model/file-changes.ts";
import type { FileStatus } from "../../model/file-edit.ts";
import { type Hunks, hunksOf } from "./hunks.ts";

/** A larger file is taken for binary, since its lines would take too much time and memory. */
const MOST_TEXT_BYTES = 8 * 1024 * 1024;

const OMISSIONS = { private: "it is a private key or a login", size: "it is too large" } as const;

/** Two versions of a file, of which one may be absent. */
export type Versions = Pick<FileChange, "name" | "before" | "after">;

export function statusOf({ before, after }: Versions): FileStatus {
  return !before ? "added" : !after ? "deleted" : "modified";
}

export function omissionOf({ before, after }: Versions): keyof typeof OMISSIONS | undefined {
  return before?.omitted ?? after?.omitted;
}

/** Undefined if the instance has the bytes of both versions. */
export function whyOmitted(versions: Versions): string | undefined {
  const omission = omissionOf(versions);
  return omission && OMISSIONS[omission];
}

/** Undefined for a binary file. A line has one character for each byte, so that any encoding comes through. */
export function textHunks({ before, after }: Versions): Hunks | undefined {
  if ([before, after].some((version) => (version?.bytes.size ?? 0) > MOST_TEXT_BYTES)) return undefined;
  const [old, now] = [before?.bytes.read() ?? NO_BYTES, after?.bytes.read() ?? NO_BYTES];
  return looksBinary(old) || looksBinary(now) ? undefined : hunksOf(decodeLatin1(old), decodeLatin1(now));
}

/** A line of `textHunks` as UTF-8 spells it. */
export function readableLine(line: string): string {
  return /[\x80-\xff]/.test(line) ? decodeUtf8(encodeLatin1(line)) : line;
}
