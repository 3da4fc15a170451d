import { encodeUtf8, NO_BYTES } from "../../src/model/bytes.ts";
import type { RunEvent } from "../../src/model/events.ts";
import type { GitMode } from "../../src/model/workspace.ts";
import { START } from "../format/instances.ts";

export type Version =
  string | Uint8Array | { content?: string | Uint8Array; mode?: GitMode; omitted?: "private" | "size" };
/** By name, each file before and after. */
export type Changes = Record<string, [before: Version | null, after: Version | null]>;

/** In a file of the snapshot that no run changes. */
export const UNTOUCHED = "only-in-the-snapshot";

export function versionOf(version: Version) {
  const given = typeof version === "string" || version instanceof Uint8Array ? { content: version } : version;
  const { content = NO_BYTES, mode = "100644", omitted } = given;
  return { mode, omitted, bytes: typeof content === "string" ? encodeUtf8(content) : content };
}

/** The events of a run in a workspace. Without `changes`, its recorder stopped before it had looked. */
export function changedRun(changes?: Changes, { path = "/app", hash = "sha1" as "sha1" | "sha256" } = {}): RunEvent[] {
  const entry = { kind: "entry", time: 0, tree: 1, mode: 0o755, modified: 0, size: 0, bytes: NO_BYTES } as const;
  const snapshot: RunEvent[] = [
    START,
    { kind: "tree", time: 0, path, role: "project", named: [""] },
    { ...entry, path: "", type: "folder" },
    { ...entry, path: "untouched.txt", type: "file", bytes: encodeUtf8(UNTOUCHED) },
    { kind: "repository", time: 0, path, index: `${path}/.git/index`, gitFolder: `${path}/.git`, hash, excludes: "" },
    { kind: "git-object", time: 0, id: "a".repeat(40), type: "blob", bytes: encodeUtf8(UNTOUCHED) },
    { kind: "source", time: 0, tree: 1, path: "untouched.txt" },
  ];
  if (!changes) return snapshot;
  const events = Object.entries(changes).flatMap(([path, versions]) =>
    (["before", "after"] as const).flatMap((side, at): RunEvent[] => {
      const version = versions[at];
      return version === null
        ? []
        : [{ kind: "change", time: 5, tree: 1, path, side, tracked: true, ...versionOf(version) }];
    }),
  );
  return [
    ...snapshot,
    ...events,
    { kind: "changes-end", time: 5 },
    { kind: "exit", time: 5, code: 0, signal: null, timedOut: false },
  ];
}
