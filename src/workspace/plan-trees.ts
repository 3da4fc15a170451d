// A path in a repository makes the whole repository a tree, of which only that path is kept. A replay then has a copy
// of all of it, and no `git commit` or `git stash` there can reach the user's.
import { CodeInstancesError } from "../model/errors.ts";
import { fileNameOf, folderOf, isWithin, joinPath, pathBelow } from "../model/paths.ts";
import { type AgentState, SQLITE_COMPANIONS, type TreeEvent } from "../model/workspace.ts";
import { isDatabase } from "./sqlite.ts";
import { below, kindAt, type Tools } from "./tools.ts";

export interface TreePlan extends Pick<TreeEvent, "path" | "role" | "named" | "variables" | "shellFolder"> {
  /** The entries that hold a known agent's login. */
  readonly logins?: readonly string[];
}

/** `directory` is the program's, with no link in it. */
export function planTrees(tools: Tools, paths: readonly string[], directory: string, agent?: AgentState): TreePlan[] {
  const wanted = paths.map((path) => realWorkspace(tools, path)).flatMap((path) => withCompanions(tools, path));
  const tops = [...new Set(wanted.map((path) => repositoryAbove(tools, path) ?? path))];
  const trees = tops
    .filter((top) => !tops.some((other) => other !== top && isWithin(other, top)))
    .map((top): TreePlan => {
      const named = wanted.flatMap((path) => pathBelow(top, path) ?? []);
      // Git's state matters to a program that works in what was named. Another has no use for the history.
      const worksThere = wanted.some((path) => isWithin(top, path) && isWithin(path, directory));
      // A worktree's `.git` is a file that leads to the real repository, so that can't just come from today's disk.
      const hasGit = worksThere || tools.disk.status(below(top, ".git"))?.type === "file";
      return { path: top, role: "project", named: hasGit && !named.includes("") ? [...named, ".git"] : named };
    });
  const places = (agent?.places ?? []).map(({ path, keep, logins = [] }): TreePlan => {
    const named = keep ? [...keep, ...logins] : [""];
    return { path: realPathOf(tools, path), role: "agent", named, logins, variables: agent?.variables };
  });
  return [...trees, ...places.filter(({ path }) => !overlaps(trees, path))];
}

/** A shell that came to the program's folder through a link says so in `PWD`, and programs print that. */
export function withShellFolder(tools: Tools, trees: readonly TreePlan[], directory: string, pwd = ""): TreePlan[] {
  const shellFolder = joinPath(pwd).replace(/\/$/, "");
  const isThroughLink =
    shellFolder.startsWith("/") && shellFolder !== directory && realPathOf(tools, shellFolder) === directory;
  return trees.map((tree) => (isThroughLink && isWithin(tree.path, directory) ? { ...tree, shellFolder } : tree));
}

export function overlaps(trees: readonly { readonly path: string }[], path: string): boolean {
  return trees.some((tree) => isWithin(tree.path, path) || isWithin(path, tree.path));
}

/** Of a path that needn't exist. */
export function realPathOf(tools: Pick<Tools, "files">, path: string): string {
  if (kindAt(tools, path) || folderOf(path) === path) return tools.files.realPath(path);
  return below(realPathOf(tools, folderOf(path)), fileNameOf(path));
}

function realWorkspace({ disk, files }: Tools, path: string): string {
  const refusal = (why: string): CodeInstancesError =>
    new CodeInstancesError("file", `can't keep the workspace ${path}: ${why}`);
  if (!files.kindOf(path)) throw refusal("no such file or folder; if the program makes it, name its folder");
  const real = files.realPath(path);
  if (!real.startsWith("/")) throw refusal("workspaces don't work on Windows");
  if (real === "/") throw refusal("it is the whole disk");
  if (disk.status(real)?.type === "other") throw refusal("it is neither a file nor a folder");
  return real;
}

/** SQLite may make its other files at any time, so they are named even if they aren't there. */
function withCompanions({ disk }: Tools, path: string): string[] {
  const status = disk.status(path);
  const mayBeDatabase = status?.type === "file" && (status.size === 0 || isDatabase(disk.read(path, 16)));
  return mayBeDatabase ? [path, ...SQLITE_COMPANIONS.map((suffix) => path + suffix)] : [path];
}

function repositoryAbove({ disk }: Tools, path: string): string | undefined {
  for (let folder = path; folder !== "/"; folder = folderOf(folder)) {
    if (disk.status(below(folder, ".git"))) return folder;
  }
  return undefined;
}
