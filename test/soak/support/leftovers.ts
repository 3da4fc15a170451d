import { expect } from "bun:test";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Workspace } from "../../support/workspace.ts";

const PATIENCE_MS = 15_000;

/** The first value that is good, or the last one when patience runs out. */
export async function eventually<T>(look: () => T | Promise<T>, isGood: (value: T) => boolean) {
  const due = performance.now() + PATIENCE_MS;
  let value = await look();
  for (; !isGood(value) && performance.now() < due; value = await look()) await sleep(10);
  return value;
}

/** Every process that the CLI starts inherits its working directory. */
function commandsIn(folder: string) {
  return (existsSync("/proc") ? readdirSync("/proc") : []).flatMap((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`) === folder
        ? [readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ")]
        : [];
    } catch {
      return [];
    }
  });
}

/** No process and no temporary file. */
export async function expectNoLeftovers(workspace: Workspace) {
  const look = () => [...commandsIn(workspace.folder), ...readdirSync(workspace.path("tmp"))];
  expect(await eventually(look, (found) => found.length === 0)).toEqual([]);
}

export function descriptorCount(pid: number) {
  return readdirSync(`/proc/${pid}/fd`).length;
}
