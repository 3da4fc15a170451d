import ignore, { type Ignore } from "ignore";
import { decodeUtf8 } from "../model/bytes.ts";
import type { FileStatus } from "../model/disk.ts";
import { messageOf } from "../model/errors.ts";
import { fileNameOf, isWithin, pathBelow } from "../model/paths.ts";
import { isEnvFile } from "../model/secret-variable.ts";
import { IN_GIT_FOLDER } from "../model/workspace.ts";
import { below, parentOf, type Tools } from "./tools.ts";

/** Outside a repository, where there may be no `.gitignore` to say so. */
const INSTALLED = "node_modules/\n__pycache__/\n.venv/\nvenv/";

/** What git says of the repository at one folder of a tree. */
export interface GitView {
  readonly excludes: string;
  /** From the tree. */
  readonly tracked: Iterable<string>;
}

export interface WalkPlan {
  /** Where the tree is. */
  readonly root: string;
  readonly named: readonly string[];
  /** Asked of each folder that has a `.git`, before anything in it is given. */
  repositoryAt(path: string): Promise<GitView | undefined>;
  /** True for an entry to pass over, with all that it holds. */
  skips(path: string): boolean;
  onUnreadable(path: string, cause: string): void;
}

export interface Found {
  readonly path: string;
  readonly status: FileStatus;
  /** `above`: a folder that only leads to what was named. `ignored`: by git. Nothing in such a folder is given. */
  readonly standing: "kept" | "above" | "ignored";
  /** In its folder's own order. Undefined for the tree itself, and in git's folder, which no program lists. */
  readonly position?: number | undefined;
}

interface Surroundings {
  /** The nearest first, since it has the last word. */
  readonly rules: readonly (readonly [folder: string, rules: Ignore])[];
  /** `none` is for git's own folder, and for a folder that was named although git ignores it. */
  readonly ignores: "by-rules" | "all" | "none";
}

/** The entries of a tree that were named or lead there, each folder before what it holds. */
export async function* walk({ disk }: Tools, plan: WalkPlan): AsyncGenerator<Found> {
  const { root, named } = plan;
  /** Tracked files, and the folders above them. */
  const tracked = new Set<string>();

  async function within(path: string, names: readonly string[], around: Surroundings): Promise<Surroundings> {
    const git = names.includes(".git") ? await plan.repositoryAt(path) : undefined;
    for (const file of git?.tracked ?? []) {
      for (let up = file; up !== "" && !tracked.has(up); up = parentOf(up)) tracked.add(up);
    }
    const { rules, ignores } = git
      ? { rules: [[path, rulesOf(git.excludes)] as const], ignores: "by-rules" as const }
      : around;
    const own = below(root, below(path, ".gitignore"));
    if (!names.includes(".gitignore") || disk.status(own)?.type !== "file") return { rules, ignores };
    return { rules: [[path, rulesOf(decodeUtf8(disk.read(own)))], ...rules], ignores };
  }

  async function* visit(path: string, around: Surroundings, position?: number): AsyncGenerator<Found> {
    const isNamed = named.some((one) => isWithin(one, path));
    const leadsOn = named.some((one) => one !== path && isWithin(path, one));
    if (!(isNamed || leadsOn) || plan.skips(path)) return;
    let [status, names]: [FileStatus | undefined, string[]] = [undefined, []];
    let inner = around;
    try {
      status = disk.status(below(root, path));
      // A name that isn't UTF-8 can't be asked for again.
      if (!status && path.includes("\ufffd")) plan.onUnreadable(path, "its name isn't UTF-8");
      if (!status || status.type === "other") return;
      const isFolder = status.type === "folder";
      const isGit = fileNameOf(path) === ".git";
      const isIgnored = path !== "" && !isGit && ignoredIn(around, path, isFolder);
      const isWanted =
        tracked.has(path) || leadsOn || named.includes(path) || (status.type === "file" && isEnvFile(path));
      if (isIgnored && !isWanted) return yield { path, status, standing: "ignored", position };
      if (isFolder) {
        const ignores = isGit || (isIgnored && named.includes(path)) ? "none" : isIgnored ? "all" : around.ignores;
        names = disk.listing(below(root, path));
        inner = await within(path, names, { ...around, ignores });
      }
    } catch (error) {
      return plan.onUnreadable(path, messageOf(error));
    }
    yield { path, status, standing: isNamed ? "kept" : "above", position };
    const positions = new Map(IN_GIT_FOLDER.test(path) ? [] : names.map((name, at) => [name, at]));
    for (const name of names.sort()) yield* visit(below(path, name), inner, positions.get(name));
  }

  yield* visit("", { rules: [["", rulesOf(INSTALLED)]], ignores: "by-rules" });
}

function rulesOf(text: string): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
}

function ignoredIn({ rules, ignores }: Surroundings, path: string, isFolder: boolean): boolean {
  if (ignores !== "by-rules") return ignores === "all";
  for (const [folder, own] of rules) {
    const { ignored, unignored } = own.test(`${pathBelow(folder, path)}${isFolder ? "/" : ""}`);
    if (ignored || unignored) return ignored;
  }
  return false;
}
