// Asked for up front: in the middle of a run, a refusal would pass for a missing file or a failed connection.
import { existsSync } from "node:fs";
import process from "node:process";
import { CodeInstancesError } from "../model/errors.ts";

declare const Deno: { permissions: { querySync(permission: { name: string; kind?: string }): { state: string } } };

/** Each is the end of a flag: `read` stands for `--allow-read`. */
export type Permissions = readonly string[];

export const TO_READ_RUNS: Permissions = ["read", "env"];
export const TO_START_PROGRAMS: Permissions = [...TO_READ_RUNS, "write", "net", "run", "sys=uid,gid,statfs"];

export const PROC_IS_CLOSED = "Deno opens /proc only with --allow-all";

/** Throws an error that names every missing flag. Never prompts, and does nothing on Node or Bun. */
export function requirePermissions(purpose: string, permissions: Permissions): void {
  const flags = permissions.filter((permission) => !isPermitted(permission)).map((name) => `--allow-${name}`);
  if (flags.length === 0) return;
  throw new CodeInstancesError("usage", `${purpose} needs more permissions: add ${flags.join(" ")} to deno run`);
}

function isPermitted(permission: string): boolean {
  if (!process.versions.deno) return true;
  const [name = "", kinds] = permission.split("=");
  const queries = kinds?.split(",").map((kind) => ({ name, kind })) ?? [{ name }];
  return queries.every((query) => Deno.permissions.querySync(query).state === "granted");
}

export function isProcClosed(): boolean {
  if (!process.versions.deno || process.platform !== "linux") return false;
  try {
    existsSync("/proc/self/stat");
    return false;
  } catch {
    return true;
  }
}

/** False on other systems, and where Deno won't let us look. */
export function existsInProc(path: string): boolean {
  return !isProcClosed() && existsSync(path);
}
