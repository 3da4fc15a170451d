// What a run did to a repository, as lines that are the same whenever the same work is done again.
import { encodeUtf8, equalBytes, hexOf } from "../../model/bytes.ts";
import { messageOf } from "../../model/errors.ts";
import { type GitChangeEvent, MOST_WORKSPACE_BYTES } from "../../model/workspace.ts";
import { below, type Tools } from "../tools.ts";
import { type HistoryPlace, ID, type NewObject, readNewHistory } from "./new-history.ts";
import { blobId } from "./pack.ts";
import {
  type GitFile,
  type GitState,
  NO_GIT_STATE,
  REF_TABLES,
  readGitState,
  readIfAllowed,
  stagedFiles,
} from "./state.ts";

const SUBMODULE_MODE = "160000";

type ChangedRefs = readonly (readonly [name: string, target: string | undefined])[];

export interface WatchedRepository extends HistoryPlace {
  readonly atStart: GitState;
}

/** `folder` is the repository's working folder. The paths are from its `.git`, and empty for its refs and index. */
export async function findGitChanges(
  tools: Tools,
  folder: string,
  repository: WatchedRepository,
): Promise<Pick<GitChangeEvent, "path" | "ids" | "bytes">[]> {
  const { atStart, hash } = repository;
  const now = readGitState(tools.disk, repository);
  // A new repository's settings depend on the version of git and on the file system.
  const settings = atStart === NO_GIT_STATE ? [] : differences(atStart.settings, now.settings, String);
  const changes = settings.map(([path, text]) => ({
    path,
    bytes: textOf(editLines(atStart.settings.get(path), text)),
  }));

  const refs = differences(atStart.refs, now.refs, String);
  const staged = equalBytes(atStart.index, now.index)
    ? []
    : differences(stagedFiles(atStart.index, hash), stagedFiles(now.index, hash), ({ mode, id }) => mode + id);
  if (refs.length + staged.length === 0) return changes;
  const fileLine = fileLines(tools, folder);
  const tips = refs.flatMap(([, target]) => target ?? []);
  const oldTips = [...atStart.refs.values()];
  const told = await readNewHistory(tools, repository, tips, oldTips).then(
    (history) => historyLines(refs, history, fileLine),
    (error) => {
      tools.onWarning(`the new commits in ${folder} can't be read, so what they hold isn't compared`);
      const named = (target: string): string =>
        ID.test(target) && !oldTips.includes(target) ? "another commit" : target;
      return [`its new commits can't be read: ${messageOf(error)}`, ...refLines(refs, named)];
    },
  );
  const lines = [...told, ...staged.map(([path, file]) => `the index ${fileLine(path, file)}`)];
  const ids = hexOf(tools.disk.hash("sha256", encodeUtf8(JSON.stringify([refs, staged]))));
  return [{ path: "", ids, bytes: textOf(lines) }, ...changes];
}

/** Each name whose value is no longer the same, in order, with its value now. */
function differences<Value>(
  old: ReadonlyMap<string, Value>,
  now: ReadonlyMap<string, Value>,
  keyOf: (value: Value) => string,
): [name: string, value: Value | undefined][] {
  const keyIn = (values: typeof old, name: string): string | undefined => {
    const value = values.get(name);
    return value === undefined ? undefined : keyOf(value);
  };
  const names = [...new Set([...old.keys(), ...now.keys()])].filter((name) => keyIn(old, name) !== keyIn(now, name));
  return names.sort().map((name) => [name, now.get(name)]);
}

function refLines(refs: ChangedRefs, named: (target: string) => string): string[] {
  return refs.map(([name, target]) => {
    if (name === REF_TABLES) return "its refs have changed";
    return target === undefined ? `${name} is deleted` : `${name} is at ${named(target.replace(/^ref: /, ""))}`;
  });
}

function historyLines(
  refs: ChangedRefs,
  history: ReadonlyMap<string, NewObject>,
  fileLine: ReturnType<typeof fileLines>,
): string[] {
  // The message of a stash, a merge or a revert names a commit too, often by the start of its id.
  const named = (text: string): string =>
    text.replace(/\b[\da-f]{7,64}\b/g, (start) => [...history].find(([id]) => id.startsWith(start))?.[1].name ?? start);
  return [
    ...refLines(refs, named),
    ...[...history.values()].flatMap(({ name, links, message, files }) => [
      ...links.map((id) => `${name} is on ${named(id)}`),
      ...message.split("\n").map((line) => `${name} says: ${named(line)}`),
      ...[...files].map(([path, file]) => `${name} ${fileLine(path, file)}`),
    ]),
  ];
}

/**
 * A file's id changes with a placeholder in it, or a line that may vary. The file that a run leaves is compared with those rules in mind,
 * so a version that is the same as that one is called so.
 */
function fileLines({ disk }: Tools, folder: string): (path: string, file: GitFile | undefined) => string {
  const leftIds = new Map<string, string | undefined>();
  function leftId(path: string, example: string): string | undefined {
    const { type, size = 0 } = disk.status(below(folder, path)) ?? {};
    const isRead = (type === "file" || type === "link") && size <= MOST_WORKSPACE_BYTES;
    return isRead ? blobId(disk, readIfAllowed(disk, below(folder, path)), example) : undefined;
  }
  return (path, file) => {
    if (!file) return `drops ${path}`;
    if (file.mode === SUBMODULE_MODE) return `moves the submodule ${path}`;
    if (!leftIds.has(path)) leftIds.set(path, leftId(path, file.id));
    const version = leftIds.get(path) === file.id ? "as the run left it" : `as blob ${file.id.slice(0, 12)}`;
    return `has ${path} ${version}${file.mode === "100755" ? ", executable" : ""}`;
  };
}

function editLines(old = "", now = ""): string[] {
  const [before, after] = [old.split("\n"), now.split("\n")];
  const only = (these: string[], others: string[], verb: string): string[] =>
    these.flatMap((line) => (line === "" || others.includes(line) ? [] : [`${verb}: ${line.trim()}`]));
  return [...only(before, after, "drops"), ...only(after, before, "adds")];
}

function textOf(lines: readonly string[]): Uint8Array {
  return encodeUtf8(lines.map((line) => `${line}\n`).join(""));
}
