// A large repository is kept without most of git's objects. A replay borrows those from one that has the same commit.
import { decodeUtf8 } from "../../model/bytes.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import { pathFrom } from "../../model/paths.ts";
import type { RepositoryEvent } from "../../model/workspace.ts";
import { readObjects } from "../git/repository.ts";
import { kindAt, type Tools } from "../tools.ts";
import type { KeptEntry } from "./kept-trees.ts";

const BATCH_BYTES = 64 * 1024 * 1024;

export interface Lender {
  /** A folder of the repository, in which git can be asked. */
  readonly folder: string;
  readonly objects: string;
}

/** The first of these folders whose repository has the recorded commit. */
export async function findLender(
  tools: Tools,
  { commit = "" }: RepositoryEvent,
  folders: readonly string[],
): Promise<Lender | undefined> {
  for (const folder of new Set(folders)) {
    if (kindAt(tools, folder) !== "folder") continue;
    try {
      await tools.disk.git(folder, ["cat-file", "-e", `${commit}^{tree}`]);
      const objects = decodeUtf8(await tools.disk.git(folder, ["rev-parse", "--git-path", "objects"])).trimEnd();
      return { folder, objects: tools.files.realPath(pathFrom(folder, objects)) };
    } catch {
      // It is no repository, or lacks the commit.
    }
  }
  return undefined;
}

export function needsCommit({ path, commit }: RepositoryEvent): CodeInstancesError {
  const advice = `replay in a clone that has it (git fetch origin ${commit})`;
  return new CodeInstancesError(
    "start",
    `the workspace ${path} needs commit ${commit}, by which its unchanged files were kept: ${advice}`,
  );
}

/** The bytes of entries that were kept by commit, a batch at a time. */
export async function* borrowedFiles(
  tools: Tools,
  repository: RepositoryEvent,
  { folder }: Lender,
  entries: readonly KeptEntry[],
): AsyncGenerator<[KeptEntry, Uint8Array]> {
  for (let start = 0, end = 0; start < entries.length; start = end) {
    for (let size = 0; end < entries.length && size < BATCH_BYTES; end++) size += entries[end]?.size ?? 0;
    const batch = entries.slice(start, end);
    const blobs = await readObjects(
      tools,
      folder,
      batch.map(({ blob = "" }) => blob),
    );
    for (const entry of batch) {
      const bytes = blobs.get(entry.blob ?? "");
      if (!bytes) throw needsCommit(repository);
      yield [entry, bytes];
    }
  }
}
