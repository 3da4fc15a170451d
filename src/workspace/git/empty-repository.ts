import { encodeUtf8 } from "../../model/bytes.ts";
import type { RepositoryEvent } from "../../model/workspace.ts";
import { below, type Tools } from "../tools.ts";

/**
 * Git never runs in a copy, whose settings may come from anyone and can name commands. It reads a copy's objects from an empty
 * repository of ours instead. `use` gets that one's working folder, which is removed afterwards.
 */
export async function inEmptyRepository<Result>(
  { disk, files }: Pick<Tools, "disk" | "files">,
  hash: RepositoryEvent["hash"],
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  const scratch = files.temporaryFolder();
  try {
    const gitFolder = below(scratch.path, ".git");
    for (const folder of ["refs", "objects/info"]) disk.makeFolders(below(gitFolder, folder));
    disk.write(below(gitFolder, "HEAD"), encodeUtf8("ref: refs/heads/main\n"));
    const settings = `[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${hash}\n`;
    disk.write(below(gitFolder, "config"), encodeUtf8(settings));
    return await use(scratch.path);
  } finally {
    scratch.remove();
  }
}
