import type { Workspace } from "../../support/workspace.ts";

/** The whole lines of JSON that a program has written so far, in a fixed order. */
export function entriesOf(workspace: Workspace, journal: string) {
  const lines = workspace.read(journal).toString().split("\n").slice(0, -1);
  return lines.sort().map((line) => JSON.parse(line));
}

/** How many of the entries each lane has. */
export function countsByLane(entries: readonly { lane: number }[], lanes: number) {
  return Array.from({ length: lanes }, (_, lane) => entries.filter((entry) => entry.lane === lane).length);
}
