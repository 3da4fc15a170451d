import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";

/**
 * Lets Deno run in a fresh clone. Its own automatic install would fetch every development tool, ignore the lock file,
 * and rearrange what npm has installed.
 */
export function installDependenciesForDeno(checkout: URL): void {
  if (!("deno" in process.versions) || existsSync(new URL("node_modules", checkout))) return;
  spawnSync(process.execPath, ["install", "--prod", "--quiet"], {
    cwd: fileURLToPath(checkout),
    stdio: ["ignore", 2, 2],
  });
}
