// The paths in these frames say where a replay writes, and a file may come from anyone. So a path that could lead out
// of its tree makes the file damaged.
import * as v from "valibot";
import { EFFECT_OMISSIONS, EFFECT_TYPES, ENTRY_TYPES, GIT_MODES, OBJECT_TYPES } from "../model/workspace.ts";
import { bytes, count, date, mapOf, rest, time } from "./field-schemas.ts";

const text = v.string();
const hasPlainNames = (path: string): boolean => !/\0|(?:^|\/)\.{0,2}(?:\/|$)/.test(path);
const inTree = v.pipe(
  text,
  v.check((path) => path === "" || hasPlainNames(path)),
);
const absolute = v.pipe(
  text,
  v.check((path) => path.startsWith("/") && hasPlainNames(path.slice(1))),
);
const objectId = v.pipe(text, v.regex(/^(?:[\da-f]{40}|[\da-f]{64})$/));
const mode = v.pipe(count, v.maxValue(0o7777));
const place = { time, tree: count, path: inTree };

export const WORKSPACE_SCHEMAS = {
  tree: {
    time,
    path: absolute,
    role: v.picklist(["project", "git", "agent"]),
    named: v.array(inTree),
    variables: v.optional(mapOf(absolute)),
    shellFolder: v.optional(absolute),
    parent: v.optional(v.object({ mode, modified: date })),
  },
  entry: {
    ...place,
    type: v.picklist(ENTRY_TYPES),
    mode,
    modified: date,
    size: count,
    owner: v.optional(v.strictTuple([count, count])),
    position: v.optional(count),
    tracked: v.optional(v.picklist(["clean", "changed"])),
    blob: v.optional(objectId),
    sameAs: v.optional(inTree),
    redacted: v.optional(v.boolean()),
    bytes,
    rest,
  },
  repository: {
    time,
    path: absolute,
    index: absolute,
    gitFolder: absolute,
    hash: v.picklist(["sha1", "sha256"]),
    excludes: text,
    commit: v.optional(objectId),
    borrows: v.optional(v.picklist(["history", "files"])),
  },
  "git-object": { time, id: objectId, type: v.picklist(OBJECT_TYPES), envFile: v.optional(v.boolean()), bytes, rest },
  source: place,
  change: {
    ...place,
    side: v.picklist(["before", "after"]),
    mode: v.picklist(GIT_MODES),
    tracked: v.boolean(),
    omitted: v.optional(v.picklist(["private", "size"])),
    bytes,
    rest,
  },
  "git-change": { ...place, ids: v.optional(text), bytes, rest },
  "changes-end": { time },
  effect: {
    ...place,
    seq: count,
    side: v.picklist(["before", "after"]),
    type: v.picklist(EFFECT_TYPES),
    mode,
    size: count,
    omitted: v.optional(v.picklist(EFFECT_OMISSIONS)),
    inPlace: v.optional(v.boolean()),
    uncertain: v.optional(v.boolean()),
    id: v.optional(objectId),
    object: v.optional(v.picklist(OBJECT_TYPES)),
    envFile: v.optional(v.boolean()),
    bytes,
    rest,
  },
};
