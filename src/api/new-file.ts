import { encodeUtf8 } from "../model/bytes.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { fileNameOf, instanceBeside } from "../model/paths.ts";
import { idPrefixIn } from "../model/store-address.ts";
import { runtime } from "../runtime/runtime.ts";
import { mayBeStoredRun } from "../store/reading.ts";

export function refuseToOverwrite(job: string, path: string): void {
  if (runtime.files.kindOf(path))
    throw new CodeInstancesError("file", `${path} already exists, and ${job} never overwrites`);
}

/** Where a run that is made from another goes by default: beside its file, or for a stored run in the current folder. */
export function defaultOutput(path: string, label: string): string {
  const isStored = mayBeStoredRun(runtime.files, path);
  return instanceBeside((isStored && idPrefixIn(fileNameOf(path))) || path, label);
}

/** Writes all of the pieces, or leaves things as they were. Gives the new name of a file that had this one. */
export async function writeWhole(
  path: string,
  pieces: Iterable<string> | AsyncIterable<Uint8Array>,
): Promise<string | undefined> {
  const file = runtime.files.create(path);
  try {
    for await (const piece of pieces) file.append(typeof piece === "string" ? encodeUtf8(piece) : piece);
  } catch (error) {
    file.discard();
    throw error;
  }
  file.close();
  return file.movedAside;
}
