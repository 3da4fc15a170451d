// The files that a run worked on: their state at its start, and what it changed. docs/format.md has the frames.

/** The most that a snapshot holds, and the most that is kept of a run's changes. */
export const MOST_WORKSPACE_BYTES = 256 * 1024 * 1024;

export const IN_GIT_FOLDER = /(?:^|\/)\.git(?:\/|$)/;

export function isCodeFile(path: string): boolean {
  return /\.(?:py|[cm]?[jt]sx?|(?:ba|z)?sh|rb|php|pl|go|rs|java|kt|cs|[ch](?:pp)?|swift|exs?|lua|sql)$/.test(path);
}

interface Timed {
  readonly time: number;
}

/**
 * A folder or file that a replay gets a copy of. Trees count from 1, in the order of these events, and none holds another.
 * `project`: the user named it, or something in the repository that it is. `git`: git's own folder, where that lies
 * outside the project. `agent`: the state of a known agent. Only a project's changes are part of the run's result.
 */
export interface TreeEvent extends Timed {
  readonly kind: "tree";
  /** Absolute, with no link in it. */
  readonly path: string;
  readonly role: "project" | "git" | "agent";
  /** What was named in it, from the tree. These are kept even if git ignores them. */
  readonly named: readonly string[];
  /** The variables by which a known agent finds this tree, such as `HOME`. */
  readonly variables?: Readonly<Record<string, string>>;
  /** The program's `PWD`, where that led into this tree through a link. */
  readonly shellFolder?: string;
  /** The mode and time of the folder above, which `ls -la` shows. */
  readonly parent?: { readonly mode: number; readonly modified: number };
}

/**
 * `open-folder`: a folder above those that the user named, so whatever else it holds comes from today's disk.
 * `link`: its bytes are the target. `ignored`: git ignores it, so it comes from today's disk.
 * `by-commit`: its bytes are those of `blob`, in a commit that the replay has to find.
 * `private`: a private key or a login. It comes from today's disk, or is all zeros.
 * `hollow`: only its size matters, as with another instance.
 */
export const ENTRY_TYPES = [
  "folder",
  "open-folder",
  "file",
  "link",
  "ignored",
  "by-commit",
  "private",
  "hollow",
] as const;

/** One entry of a tree, as it was when the run started. A folder comes before what it holds. */
export interface EntryEvent<Bytes = Uint8Array> extends Timed {
  readonly kind: "entry";
  readonly tree: number;
  /** From the tree, with `/` between names. Empty for the tree itself. */
  readonly path: string;
  readonly type: (typeof ENTRY_TYPES)[number];
  /** The permission bits. */
  readonly mode: number;
  /** Milliseconds since the Unix epoch. */
  readonly modified: number;
  /** On disk, before any redaction. */
  readonly size: number;
  /** Its user and group, where those weren't the recorder's own. */
  readonly owner?: readonly [user: number, group: number];
  /** How many entries came before it when its folder was listed. */
  readonly position?: number;
  /** Set if git tracks it. `clean`: it was the same as in git's index. */
  readonly tracked?: "clean" | "changed";
  /** The id of the git object that has these very bytes. */
  readonly blob?: string;
  /** An earlier entry of the tree, of which this is a hard link. */
  readonly sameAs?: string;
  /** A credential was taken out of its bytes. */
  readonly redacted?: boolean;
  readonly bytes: Bytes;
  /** Only in a file, which holds long bytes as several frames: how many the following ones add. */
  readonly rest?: number;
}

/** A git repository with files in a tree. Its objects are kept apart from its other files, so that they can be redacted. */
export interface RepositoryEvent extends Timed {
  readonly kind: "repository";
  /** These are absolute: its working folder, the index of that, and the folder that holds `objects` and `refs`. */
  readonly path: string;
  readonly index: string;
  readonly gitFolder: string;
  readonly hash: "sha1" | "sha256";
  /** What git ignores there apart from its `.gitignore` files, in their syntax. */
  readonly excludes: string;
  /** What `HEAD` was. Absent before the first commit. */
  readonly commit?: string;
  /** Set if objects were left out, for their size. A replay borrows them from a repository that has the commit. */
  readonly borrows?: "history" | "files";
}

export const OBJECT_TYPES = ["commit", "tree", "blob", "tag"] as const;

/** An object of the latest repository. A blob that an entry holds has no event of its own. */
export interface GitObjectEvent<Bytes = Uint8Array> extends Timed {
  readonly kind: "git-object";
  /** The id that it had, which redacted bytes no longer hash to. */
  readonly id: string;
  readonly type: (typeof OBJECT_TYPES)[number];
  /** It is a version of a `.env` file. */
  readonly envFile?: boolean;
  readonly bytes: Bytes;
  readonly rest?: number;
}

/** A Python or JavaScript process of the run loaded this file of a tree as code. */
export interface SourceEvent extends Timed {
  readonly kind: "source";
  readonly tree: number;
  readonly path: string;
}

/** As git writes them: a file, an executable and a link. */
export const GIT_MODES = ["100644", "100755", "120000"] as const;
export type GitMode = (typeof GIT_MODES)[number];

export function gitModeOf({ type, mode }: { readonly type: string; readonly mode: number }): GitMode {
  return type === "link" ? "120000" : mode & 0o100 ? "100755" : "100644";
}

/** One side of a file that the run changed. A new file has no `before`, and a deleted one no `after`. */
export interface ChangeEvent<Bytes = Uint8Array> extends Timed {
  readonly kind: "change";
  readonly tree: number;
  readonly path: string;
  readonly side: "before" | "after";
  readonly mode: GitMode;
  /** False for a file in a repository that git doesn't track. */
  readonly tracked: boolean;
  /** Its bytes weren't kept, for this reason. */
  readonly omitted?: "private" | "size";
  readonly bytes: Bytes;
  readonly rest?: number;
}

/** What the run did to a repository's refs and index, or to one file of its settings, in lines of text. */
export interface GitChangeEvent<Bytes = Uint8Array> extends Timed {
  readonly kind: "git-change";
  readonly tree: number;
  /** The repository's `.git`, or that file below it. */
  readonly path: string;
  /** A hash of the changed refs and index entries with their ids. Two runs with the same one did the same, whatever their lines. */
  readonly ids?: string;
  readonly bytes: Bytes;
  readonly rest?: number;
}

/** Follows the last `change` and `git-change`. Without it, what the run changed is unknown. */
export interface ChangesEndEvent extends Timed {
  readonly kind: "changes-end";
}

export const EFFECT_TYPES = ["file", "folder", "link"] as const;
export const EFFECT_OMISSIONS = ["private", "size"] as const;

/** An entry of a tree at one moment. */
export interface EntryVersion<Bytes = Uint8Array> {
  readonly type: (typeof EFFECT_TYPES)[number];
  /** The permission bits. */
  readonly mode: number;
  /** On disk, before any redaction. */
  readonly size: number;
  /** Its bytes weren't kept, for this reason. For a folder, nothing that it holds was. */
  readonly omitted?: (typeof EFFECT_OMISSIONS)[number];
  /** Of a link, its target. */
  readonly bytes: Bytes;
}

/** One side of an entry that a call changed. A new entry has no `before`, and a deleted one no `after`. */
export interface EffectEvent<Bytes = Uint8Array> extends EntryVersion<Bytes> {
  readonly kind: "effect";
  /** When it was made, or else seen. A replay makes the change before any later step of a call. */
  readonly time: number;
  readonly seq: number;
  readonly tree: number;
  readonly path: string;
  readonly side: "before" | "after";
  /** The file was written over, so that whoever had it open saw the change. */
  readonly inPlace?: boolean;
  /** A process that isn't kept ran at the same time, and may be the one that made the change. */
  readonly uncertain?: boolean;
  /** Set if the bytes are a new object of git's, unpacked. `path` is then the folder that holds `objects`. */
  readonly object?: GitObjectEvent["type"];
  /** As in a `git-object`. */
  readonly id?: string;
  readonly envFile?: boolean;
  readonly rest?: number;
}

export type WorkspaceEvent<Bytes = Uint8Array> =
  | TreeEvent
  | EntryEvent<Bytes>
  | RepositoryEvent
  | GitObjectEvent<Bytes>
  | SourceEvent
  | ChangeEvent<Bytes>
  | GitChangeEvent<Bytes>
  | ChangesEndEvent
  | EffectEvent<Bytes>;

/** A folder or file in which a known agent keeps its state. It needn't exist. */
export interface AgentPlace {
  /** Absolute. */
  readonly path: string;
  /** In a folder: the files and folders to keep, such as settings and instructions. A replay sees none of the rest. */
  readonly keep?: readonly string[];
  /** In a folder: the files that hold its login, which are never kept. The name `""` stands for the place itself. */
  readonly logins?: readonly string[];
}

export interface AgentState {
  readonly places: readonly AgentPlace[];
  /** The variables that lead the agent to those places, with their absolute paths. A replay sets them again. */
  readonly variables: Readonly<Record<string, string>>;
}

/** What SQLite adds to a database's name for its other files. */
export const SQLITE_COMPANIONS = ["-wal", "-shm", "-journal"] as const;

export function isSqliteCompanion(path: string): boolean {
  return SQLITE_COMPANIONS.some((suffix) => path.endsWith(suffix));
}
