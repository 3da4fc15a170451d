import { SAMPLE, write } from "../format/instances.ts";
import type { Workspace } from "../support/workspace.ts";
import { type Changes, changedRun } from "./changed-runs.ts";

export const HOSTILE = "\x1b[2J<img src=x onerror=alert(1)>\u202e```\n";
const FIRST: Changes = {
  "src/sum.js": ["one\ntwo\n", "one\nthree\n"],
  "<b>\x1b[1m.md": [null, HOSTILE],
  "logo.png": [Uint8Array.of(0, 1), Uint8Array.of(0, 1, 2)],
  id_ed25519: [null, { omitted: "private" }],
  gone: ["old\n", null],
};
const SECOND: Changes = {
  ...FIRST,
  "src/sum.js": ["one\ntwo\n", "one\nfour\n"],
  "run.sh": ["ls\n", { content: "ls\n", mode: "100755" }],
};

/** Writes runs that changed files, and some that didn't. */
export async function withRuns(workspace: Workspace) {
  const runs = {
    first: changedRun(FIRST),
    elsewhere: changedRun(FIRST, { path: "/other" }),
    second: changedRun(SECOND),
    unchanged: changedRun({}),
    unknown: changedRun(),
    plain: SAMPLE,
  };
  for (const [name, events] of Object.entries(runs)) workspace.write(`${name}.instance`, await write(events));
  return workspace;
}
