// The files of a copy that come from today's disk and not from the recording, so that an edit to the agent is tested.
import { decodeLatin1, decodeUtf8, equalBytes, NO_BYTES } from "../../model/bytes.ts";
import { fileNameOf, isWithin, pathBelow } from "../../model/paths.ts";
import { holdsPlaceholder } from "../../model/placeholders.ts";
import { isEnvFile } from "../../model/secret-variable.ts";
import { IN_GIT_FOLDER, isCodeFile } from "../../model/workspace.ts";
import { blobId } from "../git/pack.ts";
import { readEntries, requireRoom } from "../read-entries.ts";
import { below, kindAt, parentOf, type Tools } from "../tools.ts";
import { type Found, walk } from "../walk.ts";
import { isFolder, type KeptEntry, type KeptTree, stored } from "./kept-trees.ts";

/** As a recording would keep the file at this path. */
export type Redact = (bytes: Uint8Array, path: string) => Uint8Array;

const SOURCE_FILE = /([^/]+?)(?:\/(?:__init__|index))?\.(?:py|json|[cm]?[jt]sx?)$/;

/** Puts today's files in the place of a tree's entries. */
export class CurrentFiles {
  /** The code that has been edited or added since the recording. */
  readonly edited: string[] = [];
  /** Code that the run itself changed, and that has been edited since. It stays as recorded. */
  readonly withheld: string[] = [];
  readonly #taken = new Set<string>();
  readonly #tools: Tools;
  readonly #tree: KeptTree;
  readonly #today: string;
  readonly #redact: Redact;

  constructor(tools: Tools, tree: KeptTree, today: string, redact: Redact) {
    this.#tools = tools;
    this.#tree = tree;
    this.#today = today;
    this.#redact = redact;
  }

  /** A file, or a folder with all that it holds. What has gone today goes from the copy too. */
  async takePath(path: string): Promise<void> {
    const { entries, number, named } = this.#tree;
    const isBelow = (inner: string): boolean => isWithin(path, inner) && !IN_GIT_FOLDER.test(inner);
    if (this.#isLent(path)) return;
    const found = await this.#walk(
      named.flatMap((one) => (isWithin(one, path) ? [path] : isWithin(path, one) ? [one] : [])),
    );
    requireRoom(this.#today, found);
    const read = await readEntries(this.#tools, { root: this.#today, tree: number, keepsKeys: true }, found);
    const old = new Map([...entries].filter(([inner]) => isBelow(inner) && inner !== ""));
    for (const inner of old.keys()) entries.delete(inner);
    for (const entry of read) {
      if (entries.has(entry.path) && isFolder(entries.get(entry.path))) continue;
      const kept = old.get(entry.path);
      const isSame = kept && (isFolder(kept) ? entry.type === kept.type : this.#isSame(kept, entry.bytes));
      const asRecorded = isSame && { modified: kept.modified, blob: kept.blob, asKept: kept };
      entries.set(entry.path, {
        ...entry,
        tracked: kept?.tracked,
        isEdited: !isSame,
        ...asRecorded,
        bytes: stored(entry.bytes),
      });
      this.#taken.add(entry.path);
    }
  }

  /**
   * The code that the recorded program loaded, and the modules that edits to it newly name. A file that the run changed
   * is its work and not its code, as when it ran the tests of what it fixed. `entryPoints` are code in any case.
   */
  async takeCode(entryPoints: readonly string[]): Promise<void> {
    const { entries, sources, changed } = this.#tree;
    const words = new Set<string>();
    const take = (path: string): void => {
      const [kept, bytes] = [entries.get(path), this.#read(path)];
      if (!bytes || this.#taken.has(path) || this.#isLent(path)) return;
      const isSame = kept !== undefined && this.#isSame(kept, bytes);
      if (changed.has(path)) {
        const left = changed.get(path);
        if (isSame || (left && equalBytes(left.bytes.read(), this.#redact(bytes, path)))) return;
        if (!entryPoints.includes(path)) return void this.withheld.push(path);
      }
      if (!isSame && (kept || !sources.has(path))) {
        this.edited.push(path);
        const oldLines = new Set(decodeUtf8(kept?.bytes.read() ?? NO_BYTES).split("\n"));
        const added = decodeUtf8(bytes)
          .split("\n")
          .filter((line) => !oldLines.has(line));
        for (const word of added.join("\n").match(/[\p{L}\p{N}_-]+/gu) ?? []) words.add(word);
      }
      // A source that the snapshot lacks was made by the run, and removed again.
      if (kept || !sources.has(path)) this.#put(path, bytes, isSame);
    };
    const linked = [...entries.values()].flatMap(({ type, path }) =>
      type === "link" && (isCodeFile(path) || entryPoints.includes(path)) ? (this.#takeLink(path) ?? []) : [],
    );
    for (const path of [...sources, ...entryPoints, ...linked, ...this.#newPlugins()]) take(path);
    // A module that has gone may have become a package.
    for (const path of sources) if (!this.has(path)) words.add(SOURCE_FILE.exec(path)?.[1] ?? "");
    if (words.size === 0) return;
    const others = (await this.#walk(this.#tree.named)).filter(({ standing }) => standing === "kept");
    for (let known = 0; known < words.size; ) {
      known = words.size;
      for (const { path } of others) {
        const name = SOURCE_FILE.exec(path)?.[1]?.replace(/\..*/, "");
        if (name && words.has(name) && !changed.has(path)) take(path);
      }
    }
  }

  /** For a program that may reach real servers: the files that have placeholders where it needs credentials. */
  takeCredentials(): void {
    for (const [path, kept] of this.#tree.entries) {
      const bytes = kept.redacted && !this.#taken.has(path) ? this.#read(path) : undefined;
      if (bytes && (isEnvFile(path) || this.#isSame(kept, bytes))) this.#put(path, bytes, this.#isSame(kept, bytes));
    }
  }

  has(path: string): boolean {
    return kindAt(this.#tools, below(this.#today, path)) === "file";
  }

  /** Whether the copy has the recorded version of a file that has been edited since. */
  hidesEdit(path: string): boolean {
    const kept = this.#tree.entries.get(path);
    if (kept?.type !== "file" && kept?.type !== "by-commit") return false;
    if (this.#taken.has(path) || this.#tree.changed.has(path) || IN_GIT_FOLDER.test(path)) return false;
    try {
      const status = this.#tools.disk.status(below(this.#today, path));
      if (status?.type !== "file" || (status.size === kept.size && status.modified === kept.modified)) return false;
      return (
        (status.size !== kept.size && !kept.redacted) ||
        !this.#isSame(kept, this.#tools.disk.read(below(this.#today, path)))
      );
    } catch {
      return false;
    }
  }

  /** Takes a link that leads elsewhere today, and gives the file of the tree that it now leads to. */
  #takeLink(path: string): string | undefined {
    const { disk, files } = this.#tools;
    const link = below(this.#today, path);
    const target = this.has(path) && disk.status(link)?.type === "link" ? disk.read(link) : undefined;
    if (!target || equalBytes(target, this.#tree.entries.get(path)?.bytes.read() ?? NO_BYTES)) return undefined;
    this.edited.push(path);
    this.#put(path, target, false, "link");
    return pathBelow(this.#today, files.realPath(link));
  }

  /** If a program loaded all the code in a folder, it may have done so by listing that. So new code there counts too. */
  #newPlugins(): string[] {
    const { entries, sources, changed } = this.#tree;
    const folders = new Set([...sources].map(parentOf));
    for (const path of entries.keys()) if (isCodeFile(path) && !sources.has(path)) folders.delete(parentOf(path));
    return [...folders]
      .filter((folder) => folder !== "" && kindAt(this.#tools, below(this.#today, folder)) === "folder")
      .flatMap((folder) => this.#tools.files.list(below(this.#today, folder)).map((name) => below(folder, name)))
      .filter((path) => isCodeFile(path) && !entries.has(path) && !changed.has(path));
  }

  #put(path: string, bytes: Uint8Array, isSame: boolean, type: "file" | "link" = "file"): void {
    const { entries, number: tree } = this.#tree;
    for (let inner = path; inner === path || !entries.has(inner); inner = parentOf(inner)) {
      const { mode = 0o755, modified = 0, size = 0 } = this.#tools.disk.status(below(this.#today, inner)) ?? {};
      const entry: KeptEntry = {
        kind: "entry",
        time: 0,
        tree,
        path: inner,
        type: "folder",
        mode,
        modified,
        size,
        bytes: stored(NO_BYTES),
      };
      const kept = entries.get(inner);
      // Edited code has today's time, or Python would take a cache of the recorded code for it.
      const file =
        isSame && kept
          ? { ...kept, sameAs: undefined, asKept: kept }
          : { ...entry, tracked: kept?.tracked, position: kept?.position, isEdited: true };
      entries.set(inner, inner === path ? { ...file, type, bytes: stored(bytes) } : entry);
      if (inner === "") break;
    }
    this.#taken.add(path);
  }

  /** Whether it comes from today's disk in any case. */
  #isLent(path: string): boolean {
    const { entries, named } = this.#tree;
    let nearest = path;
    while (nearest !== "" && !entries.has(nearest)) nearest = parentOf(nearest);
    const isNamed = named.some((one) => isWithin(one, path) || isWithin(path, one));
    return !isNamed || entries.get(nearest)?.type === "ignored";
  }

  #isSame(kept: KeptEntry, bytes: Uint8Array): boolean {
    if (kept.type === "by-commit") return blobId(this.#tools.disk, bytes, kept.blob ?? "") === kept.blob;
    const recorded = kept.bytes.read();
    if (equalBytes(recorded, bytes)) return true;
    return (
      kept.redacted === true &&
      (differsOnlyInPlaceholders(recorded, bytes) || equalBytes(recorded, this.#redact(bytes, kept.path)))
    );
  }

  #read(path: string): Uint8Array | undefined {
    const file = below(this.#today, path);
    const isFile = kindAt(this.#tools, file) === "file" && this.#tools.disk.status(file)?.type === "file";
    return isFile ? this.#tools.disk.read(file) : undefined;
  }

  async #walk(named: readonly string[]): Promise<Found[]> {
    const tracked = [...this.#tree.entries.values()].flatMap((entry) => (entry.tracked ? [entry.path] : []));
    const found: Found[] = [];
    const entries = walk(this.#tools, {
      root: this.#today,
      named,
      repositoryAt: async () => ({ excludes: "", tracked }),
      skips: (path) => fileNameOf(path) === ".git",
      onUnreadable: (path, cause) => this.#tools.onWarning(`${path} can't be taken from today's disk: ${cause}`),
    });
    for await (const one of entries) found.push(one);
    return found;
  }
}

/** A credential that only the run showed to be one can't be told again by its form. */
function differsOnlyInPlaceholders(recorded: Uint8Array, today: Uint8Array): boolean {
  const [before = [], after = []] = [recorded, today].map((bytes) => decodeLatin1(bytes).split(/([\s"'`]+)/));
  return before.length === after.length && before.every((word, at) => word === after[at] || holdsPlaceholder(word));
}
