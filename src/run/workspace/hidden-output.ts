// An instance that grew inside the workspace would be in the program's `ls -l` and `git status`, with a size that no
// replay could give it. So it is written out of sight, and moved into place when the run is over.
import { randomHex } from "../../model/bytes.ts";
import { messageOf } from "../../model/errors.ts";
import type { GrowingFile } from "../../model/files.ts";
import type { KeptRun } from "../../model/kept-run.ts";
import { folderOf, pathFrom } from "../../model/paths.ts";
import { locate } from "../../workspace/copy/kept-trees.ts";
import { realPathOf, type TreePlan } from "../../workspace/plan-trees.ts";
import { below, type Tools } from "../../workspace/tools.ts";

export interface HiddenOutput {
  /** Where to write the instance. */
  readonly path: string;
  /** Call once it exists. The program may remove it with its folder, and it can then still be read. */
  holdOpen(): void;
  putInPlace(): Partial<Pick<KeptRun, "movedAside" | "movedTo">>;
}

export function hideOutput(tools: Tools, output: string, trees: readonly TreePlan[]): HiddenOutput {
  const { disk, files } = tools;
  const real = realPathOf(tools, pathFrom(files.realPath("."), output));
  const [tree] = locate(trees, real) ?? [];
  if (!tree || disk.status(real)?.type === "other") return { path: output, holdOpen: () => {}, putInPlace: () => ({}) };
  // If the output can't be written, now is the time to say so.
  files.create(output).discard();
  // Git's folder is on the same disk, and outlasts a restart of the machine.
  const git = below(tree.path, ".git");
  const folder = below(
    disk.status(git)?.type === "folder" ? git : disk.temporaryRoot(),
    `codeinstances-${randomHex(8)}`,
  );
  disk.makeFolder(folder);
  const path = below(folder, "run.instance");
  const fallback = disk.moveIfWeDie(path, real);
  let held: GrowingFile | undefined;
  return {
    path,
    holdOpen(): void {
      if (disk.status(path)) held = files.follow(path);
    },
    putInPlace(): ReturnType<HiddenOutput["putInPlace"]> {
      fallback.release();
      try {
        const isThere = disk.status(path) !== undefined;
        if (!isThere && !held) return {};
        const claim = files.create(output);
        for (let bytes = isThere ? undefined : held?.read(); bytes?.length; bytes = held?.read()) claim.append(bytes);
        claim.close();
        if (isThere) disk.move(path, files.realPath(output));
        return { movedAside: claim.movedAside };
      } catch (error) {
        tools.onWarning(messageOf(error));
        return { movedTo: path };
      } finally {
        held?.close();
        disk.removeIfEmpty(folderOf(path));
      }
    },
  };
}
