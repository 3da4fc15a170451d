import fs from "node:fs";
import type { ProcessActivity } from "../../model/disk.ts";

/** Only the environment of a kept command's stand-in has variables with such a name. */
const STAND_IN = /(?:^|\0)CODEINSTANCES_FOR_/;
const OWNER_MAY_WRITE = 0o200;

/** Linux tells this in /proc. Elsewhere, nothing is found. */
export function activityOf(pids: readonly number[]): ProcessActivity {
  const children = pids
    .flatMap((pid) => listed(`/proc/${pid}/task`).map((thread) => textOf(`/proc/${pid}/task/${thread}/children`)))
    .flatMap((text) => text.match(/\d+/g)?.map(Number) ?? []);
  const hasOtherChildren = children.some((pid) => {
    const variables = pids.includes(pid) ? "" : textOf(`/proc/${pid}/environ`);
    return variables !== "" && !STAND_IN.test(variables);
  });
  return {
    hasOtherChildren,
    openFiles: () => [...new Set([process.pid, ...pids, ...children])].flatMap(filesOpenForWriting),
  };
}

function filesOpenForWriting(pid: number): string[] {
  return listed(`/proc/${pid}/fd`).flatMap((number) => {
    const link = `/proc/${pid}/fd/${number}`;
    // The mode of the link itself says how the file was opened.
    return orElse([], () => (fs.lstatSync(link).mode & OWNER_MAY_WRITE ? [fs.readlinkSync(link)] : []));
  });
}

function listed(folder: string): string[] {
  return orElse([], () => fs.readdirSync(folder));
}

function textOf(path: string): string {
  return orElse("", () => fs.readFileSync(path, "latin1"));
}

/** A process may end, or close a file, at any moment. */
function orElse<T>(nothing: T, read: () => T): T {
  try {
    return read();
  } catch {
    return nothing;
  }
}
