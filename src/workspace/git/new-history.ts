// A commit's id depends on its time and author, so the same work gives other ids in each run. Here the commits and tags that a run
// made are numbered instead, and told by their parents, messages and files.
import { decodeUtf8, encodeUtf8, NO_BYTES } from "../../model/bytes.ts";
import { below, type Tools } from "../tools.ts";
import { inEmptyRepository } from "./empty-repository.ts";
import { readObjects } from "./repository.ts";
import type { GitFile, GitPlace } from "./state.ts";

/** More than this were fetched and not made. Those have the same ids in every run. */
const MOST_TOLD = 200;
export const ID = /^(?:[\da-f]{40}|[\da-f]{64})$/;

export interface NewObject {
  /** Such as `new commit 1`. */
  readonly name: string;
  /** A commit's parents, or what a tag is on. */
  readonly links: readonly string[];
  readonly message: string;
  /** Against its first parent. Undefined for a file that it deletes. */
  readonly files: ReadonlyMap<string, GitFile | undefined>;
}

export interface HistoryPlace extends GitPlace {
  /** A folder of objects that the repository borrows. */
  readonly lender?: string | undefined;
}

/** By id, nearest first: the commits and tags that `tips` lead to and `oldTips` don't. */
export async function readNewHistory(
  tools: Pick<Tools, "disk" | "files">,
  { gitFolder, hash, lender }: HistoryPlace,
  tips: readonly string[],
  oldTips: readonly string[],
): Promise<Map<string, NewObject>> {
  const old = new Set(oldTips.filter((id) => ID.test(id)));
  const wanted = tips.filter((id) => ID.test(id) && !old.has(id));
  if (wanted.length === 0) return new Map();
  return inEmptyRepository(tools, hash, async (folder) => {
    const ask = async (words: readonly string[], lines: readonly string[]): Promise<string> =>
      decodeUtf8(await tools.disk.git(folder, words, lines.map((line) => `${line}\n`).join("")));
    const alternates = [below(gitFolder, "objects"), ...(lender ? [lender] : [])].join("\n");
    tools.disk.write(below(folder, ".git/objects/info/alternates"), encodeUtf8(alternates));

    const range = [...wanted, ...[...old].map((id) => `^${id}`)];
    const listed = await ask(["rev-list", "--ignore-missing", "--parents", "--stdin"], range);
    const links = new Map(listed.split("\n").map((line) => [line.split(" ")[0] ?? "", line.split(" ").slice(1)]));
    const tags = new Set<string>();
    for (const [id, bytes] of await readObjects(tools, folder, wanted)) {
      const [, target] = /^object (\w+)\n/.exec(decodeUtf8(bytes)) ?? [];
      if (target) links.set(id, [target]);
      if (target) tags.add(id);
    }
    // Git lists commits by their times. This order depends only on how they hang together.
    const reached = new Set(wanted);
    for (const id of reached) for (const linked of links.get(id) ?? []) reached.add(linked);
    const told = [...reached].filter((id) => links.has(id)).slice(0, MOST_TOLD);

    const pairs = told.flatMap((id) => (tags.has(id) ? [] : [[id, ...(links.get(id)?.slice(0, 1) ?? [])].join(" ")]));
    const [contents, changes] = await Promise.all([
      readObjects(tools, folder, told),
      ask(["diff-tree", "--stdin", "-r", "-z", "--root", "--no-renames"], pairs).then(filesByCommit),
    ]);
    return new Map(
      told.map((id, at): [string, NewObject] => {
        const text = decodeUtf8(contents.get(id) ?? NO_BYTES);
        // A tag's signature follows its message, and holds the time.
        const message =
          text
            .slice(text.indexOf("\n\n") + 2)
            .split(/^-----BEGIN /m)[0]
            ?.trimEnd() ?? "";
        const name = `new ${tags.has(id) ? "tag" : "commit"} ${at + 1}`;
        return [id, { name, links: links.get(id) ?? [], message, files: changes.get(id) ?? new Map() }];
      }),
    );
  });
}

/** Reads `git diff-tree -z`: a commit's id, and then a description and a path for each of its files. */
function filesByCommit(output: string): Map<string, Map<string, GitFile | undefined>> {
  const commits = new Map<string, Map<string, GitFile | undefined>>();
  let files = new Map<string, GitFile | undefined>();
  const fields = output.split("\0").values();
  for (const field of fields) {
    if (field.startsWith(":")) {
      const [, mode = "", , id = "", status] = field.split(" ");
      files.set(fields.next().value ?? "", status === "D" ? undefined : { mode, id });
    } else {
      files = new Map();
      commits.set(field, files);
    }
  }
  return commits;
}
