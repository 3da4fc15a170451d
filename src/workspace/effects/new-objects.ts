// Git's objects are compressed, so a credential in one would pass redaction unseen. Those that a call added are kept
// unpacked, as the snapshot's are.
import { decodeLatin1, decodeUtf8, hexOf, NO_BYTES } from "../../model/bytes.ts";
import { isEnvFile } from "../../model/secret-variable.ts";
import { type EffectEvent, OBJECT_TYPES, type RepositoryEvent } from "../../model/workspace.ts";
import { inEmptyRepository } from "../git/empty-repository.ts";
import { ID_BYTES, indexEntries, STATUS_BYTES } from "../git/index-file.ts";
import { readObjects } from "../git/repository.ts";
import { isPrivate } from "../private-files.ts";
import { below, parentOf, type Tools } from "../tools.ts";

const OBJECT_FILE = /^objects\/(?:([\da-f]{2})\/([\da-f]{38}|[\da-f]{62})|pack\/pack-([\da-f]{40}|[\da-f]{64})\.idx)$/;

export type NewObject = Pick<EffectEvent, "object" | "id" | "envFile" | "bytes">;

/** The objects in these files of a git folder. Undefined if they take more than `room` bytes. */
export async function readNewObjects(
  tools: Pick<Tools, "disk" | "files">,
  gitFolder: string,
  paths: readonly string[],
  { room, keepsKeys }: { readonly room: number; readonly keepsKeys: boolean },
): Promise<NewObject[] | undefined> {
  const { disk } = tools;
  const found = paths.flatMap((path) => OBJECT_FILE.exec(path)?.slice(1).join("").length ?? []);
  if (found.length === 0) return [];
  const hash = found[0] === 64 ? "sha256" : "sha1";
  return inEmptyRepository(tools, hash, async (folder) => {
    const repository = below(folder, ".git");
    for (const path of paths.filter((one) => OBJECT_FILE.test(one))) {
      disk.makeFolders(below(repository, parentOf(path)));
      for (const file of new Set([path, path.replace(/\.idx$/, ".pack")]))
        disk.makeLink(below(repository, file), below(gitFolder, file));
    }
    const listing = await disk.git(folder, ["cat-file", "--batch-all-objects", "--batch-check"]);
    const listed = decodeUtf8(listing)
      .split("\n")
      .flatMap((line) => {
        const [id = "", written, size] = line.split(" ");
        const type = OBJECT_TYPES.find((one) => one === written);
        return type ? [{ id, type, size: Number(size) }] : [];
      });
    if (listed.reduce((sum, { size }) => sum + size, 0) > room) return undefined;
    const contents = await readObjects(
      tools,
      folder,
      listed.map(({ id }) => id),
    );
    const trees = listed.flatMap(({ id, type }) => (type === "tree" ? (contents.get(id) ?? []) : []));
    const names = namesOfBlobs(
      disk.status(`${gitFolder}/index`) ? disk.read(`${gitFolder}/index`) : NO_BYTES,
      trees,
      hash,
    );
    return listed.map(({ id, type }): NewObject => {
      const [bytes = NO_BYTES, own = [""]] = [contents.get(id), names.get(id)];
      const isLeftOut = type === "blob" && !keepsKeys && own.some((name) => isPrivate(name, bytes));
      const envFile = (type === "blob" && own.some(isEnvFile)) || undefined;
      return { object: type, id, envFile, bytes: isLeftOut ? NO_BYTES : bytes };
    });
  });
}

/** What a blob is called decides how it is redacted. The index has whole paths, and a tree has only names. */
function namesOfBlobs(
  index: Uint8Array,
  trees: readonly Uint8Array[],
  hash: RepositoryEvent["hash"],
): Map<string, string[]> {
  const names = new Map<string, string[]>();
  const add = (bytes: Uint8Array, at: number, name: string): void => {
    const id = hexOf(bytes.subarray(at, at + ID_BYTES[hash]));
    if (!names.get(id)?.push(name)) names.set(id, [name]);
  };
  for (const { path, at } of indexEntries(index, hash)) add(index, at + STATUS_BYTES, path);
  // Each entry of a tree is a mode, a space, a name, a NUL and an id.
  for (const tree of trees) {
    for (let [at, end] = [0, tree.indexOf(0)]; end >= 0; at = end + 1 + ID_BYTES[hash], end = tree.indexOf(0, at))
      add(tree, end + 1, decodeLatin1(tree.subarray(tree.indexOf(32, at) + 1, end)));
  }
  return names;
}
