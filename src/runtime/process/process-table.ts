import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { existsInProc } from "../deno-permissions.ts";
import { toolEnvironment } from "./holder.ts";

export interface ProcessEntry {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  /** The foreground group of its controlling terminal. */
  readonly foregroundGroup: number;
  /** Tells it from a later process with the same id. */
  readonly started: string;
}

/** Every process, or only the one named. Empty where the system won't tell. */
export function processTable(only?: number): ProcessEntry[] {
  if (!existsInProc("/proc/self/stat")) return fromPs(only);
  if (only !== undefined) return fromProc(only);
  try {
    return readdirSync("/proc").map(Number).filter(Number.isInteger).flatMap(fromProc);
  } catch {
    // We are out of descriptors.
    return [];
  }
}

function fromProc(pid: number): ProcessEntry[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    // The name before these fields may hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return [entry([pid, fields[1], fields[2], fields[5], fields[19]])];
  } catch {
    return [];
  }
}

function fromPs(only: number | undefined): ProcessEntry[] {
  const columns = ["pid", "ppid", "pgid", "tpgid", "lstart"].flatMap((name) => ["-o", `${name}=`]);
  try {
    const text = execFileSync("ps", [...columns, only === undefined ? "-A" : `-p${only}`], {
      encoding: "latin1",
      env: toolEnvironment(),
      stdio: ["ignore", "pipe", "ignore"],
    });
    return (text.match(/\d.*/g) ?? []).map((line) => entry(line.split(/\s+/)));
  } catch {
    return [];
  }
}

function entry([pid, parent, group, foregroundGroup, ...started]: (string | number | undefined)[]): ProcessEntry {
  return {
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    foregroundGroup: Number(foregroundGroup),
    started: started.join(" "),
  };
}
