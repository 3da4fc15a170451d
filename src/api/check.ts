// Types don't bind a JavaScript caller, and a wrong option must not pass for a missing one.
import { CodeInstancesError } from "../model/errors.ts";
import { pathOf } from "../runtime/path-of.ts";

const LISTS = ["command", "keepEnv", "passthrough", "resolve", "ignore", "ignoreHosts", "allow", "live"];

export function checkOptions(options: unknown): void {
  if (typeof options !== "object" || options === null) throw wrong("the options", "an object");
  const given: Record<string, unknown> = { ...options };
  for (const name of LISTS) {
    const list = given[name] ?? [];
    if (!Array.isArray(list) || list.some((item) => typeof item !== "string")) throw wrong(name, "an array of strings");
  }
  for (const name of ["redact", "upstreamCa"]) if (!Array.isArray(given[name] ?? [])) throw wrong(name, "an array");
  const { timeout = 1, pace = "instant" } = given;
  if (typeof timeout !== "number" || !(timeout > 0)) throw wrong("timeout", "a number of milliseconds above 0");
  if (pace !== "instant" && pace !== "recorded") throw wrong("pace", '"instant" or "recorded"');
}

export function checkPath(name: string, path: unknown): string {
  if (path instanceof URL && path.protocol === "file:") return pathOf(path);
  if (typeof path !== "string" || path === "") throw wrong(name, "a path or a file: URL");
  return path;
}

function wrong(name: string, wanted: string): CodeInstancesError {
  return new CodeInstancesError("usage", `${name} must be ${wanted}`);
}
