import { decodeUtf8 } from "../../model/bytes.ts";
import type { RepositoryEvent } from "../../model/workspace.ts";
import type { Tools } from "../tools.ts";

export interface GitObjectName {
  readonly id: string;
  readonly type: string;
  readonly size: number;
  /** A path that it has had, if it is a blob or a tree. */
  readonly path: string;
}

/** A repository as git describes it. Paths are from its working folder. */
export interface Repository extends Omit<RepositoryEvent, "kind" | "time" | "borrows"> {
  /** By path: the object that the index has, and whether the file is the same as that. */
  readonly indexed: ReadonlyMap<string, { readonly id: string; readonly isClean: boolean }>;
  /** By path: what `HEAD` has. */
  readonly committed: ReadonlyMap<string, GitObjectName>;
}

export async function readRepository(tools: Tools, path: string): Promise<Repository> {
  const { disk, files } = tools;
  const ask = async (...words: string[]): Promise<string> => decodeUtf8(await disk.git(path, words));
  const orEmpty = (answer: Promise<string>): Promise<string> => answer.catch(() => "");
  const [places, head, staged, unclean, tree, globalExcludes] = await Promise.all([
    ask("rev-parse", "--show-object-format", "--show-toplevel", "--absolute-git-dir", "--git-common-dir"),
    orEmpty(ask("rev-parse", "--verify", "--quiet", "HEAD")),
    ask("ls-files", "--stage", "-v", "-z"),
    ask("status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=all"),
    orEmpty(ask("ls-tree", "-r", "-t", "--long", "-z", "HEAD")),
    orEmpty(ask("config", "--path", "core.excludesFile")),
  ]);
  const [hash, top, own = "", common = ""] = places.split("\n");
  if (top !== path) throw new Error("its .git isn't a repository");
  const gitFolder = files.realPath(common.startsWith("/") ? common : `${path}/${common}`);
  const changed = new Set(records(unclean).flatMap((line) => (line[1] === " " ? [] : [line.slice(3)])));
  const indexed = records(staged).map((line) => {
    const [[tag, , id = ""], name] = fieldsOf(line);
    // Another tag marks a file that git was told not to look at.
    return [name, { id, isClean: tag === "H" && !changed.has(name) }] as const;
  });
  const committed = records(tree).map((line) => {
    const [[, type = "", id = "", size], name] = fieldsOf(line);
    return [name, { id, type, size: Number(size) || 0, path: name }] as const;
  });
  const excludes = [globalExcludes.trim() || tools.defaultExcludes, `${gitFolder}/info/exclude`].flatMap((file) =>
    files.kindOf(file) === "file" ? [decodeUtf8(files.read(file))] : [],
  );
  return {
    path,
    index: `${files.realPath(own)}/index`,
    gitFolder,
    hash: hash === "sha256" ? "sha256" : "sha1",
    commit: head.trim() || undefined,
    excludes: excludes.join("\n"),
    indexed: new Map(indexed),
    committed: new Map(committed),
  };
}

function records(text: string): string[] {
  return text.split("\0").slice(0, -1);
}

function fieldsOf(line: string): [fields: string[], path: string] {
  const tab = line.indexOf("\t");
  return [line.slice(0, tab).split(/ +/), line.slice(tab + 1)];
}

/** The bytes of these objects, by id. One that the repository lacks is left out. */
export async function readObjects(
  { disk }: Pick<Tools, "disk">,
  folder: string,
  ids: readonly string[],
): Promise<Map<string, Uint8Array>> {
  const objects = new Map<string, Uint8Array>();
  if (ids.length === 0) return objects;
  const output = await disk.git(folder, ["cat-file", "--batch", "--buffer"], `${ids.join("\n")}\n`);
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf(10, at) + 1 || output.length;
    const [id = "", , size] = decodeUtf8(output.subarray(at, start - 1)).split(" ");
    if (size !== undefined) objects.set(id, output.subarray(start, start + Number(size)));
    at = size === undefined ? start : start + Number(size) + 1;
  }
  return objects;
}
