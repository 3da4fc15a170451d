// The systems that we build an executable for, and the copy of Bun that each is made from.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export interface Target {
  readonly name: string;
  readonly system: "linux" | "darwin";
  readonly processor: "x64" | "arm64";
}

/** There is none for musl: that Bun needs libstdc++, which a musllinux wheel may not count on. */
export const TARGETS: readonly Target[] = (["linux", "darwin"] as const).flatMap((system) =>
  (["x64", "arm64"] as const).map((processor) => ({ name: `${system}-${processor}`, system, processor })),
);

export function isThisMachine({ system, processor }: Target): boolean {
  if (system !== process.platform || processor !== process.arch) return false;
  return system !== "linux" || "glibcVersionRuntime" in Object(Object(process.report.getReport()).header);
}

/** Another system's Bun comes from the npm registry, and must be the one that the lock file names. */
export function bunFor(target: Target, scratch: string): Buffer {
  if (isThisMachine(target)) return readFileSync(process.execPath);
  const name = `@oven/bun-${target.name.replace("arm64", "aarch64")}`;
  const locked = JSON.parse(readFileSync("package-lock.json", "utf8")).packages[`node_modules/${name}`];
  if (locked.version !== Bun.version)
    throw new Error(`the lock file has Bun ${locked.version}, not ${Bun.version}: run npm ci`);
  const words = ["pack", "--json", "--prefer-offline", `${name}@${locked.version}`];
  const [{ filename, integrity }] = JSON.parse(execFileSync("npm", words, { cwd: scratch, encoding: "utf8" }));
  if (integrity !== locked.integrity) throw new Error(`the registry's ${name} isn't the one in the lock file`);
  execFileSync("tar", ["-xzf", filename, "package/bin/bun"], { cwd: scratch });
  return readFileSync(join(scratch, "package/bin/bun"));
}
