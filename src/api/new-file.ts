import { encodeUtf8 } from "../model/bytes.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { runtime } from "../runtime/runtime.ts";

export function refuseToOverwrite(job: string, path: string): void {
  if (runtime.files.kindOf(path))
    throw new CodeInstancesError("file", `${path} already exists, and ${job} never overwrites`);
}

/** Writes all of the text, or leaves things as they were. Gives the new name of a file that had this one. */
export function writeText(path: string, pieces: Iterable<string>): string | undefined {
  const file = runtime.files.create(path);
  try {
    for (const piece of pieces) file.append(encodeUtf8(piece));
  } catch (error) {
    file.discard();
    throw error;
  }
  file.close();
  return file.movedAside;
}
