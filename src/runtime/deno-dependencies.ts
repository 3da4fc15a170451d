import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { CodeInstancesError } from "../model/errors.ts";
import { requirePermissions } from "./deno-permissions.ts";

/** The npm package bundles its libraries, so package.json has them among the tools. This takes only what is imported. */
const INSTALL = ["install", "--prod", "--entrypoint", "src/cli/start.ts", "mod.ts"];

/**
 * Lets Deno run in a fresh clone. Its own automatic install would fetch every development tool, ignore the lock file,
 * and rearrange what npm has installed.
 */
export function installDependenciesForDeno(checkout: URL): void {
  // A failed install leaves node_modules behind, but without the packages' own folders.
  if (!process.versions.deno || existsSync(new URL("node_modules/cac", checkout))) return;
  requirePermissions("installing the dependencies, which is done once,", ["run"]);
  const cwd = fileURLToPath(checkout);
  const { status } = spawnSync(process.execPath, [...INSTALL, "--quiet"], { cwd, stdio: ["ignore", 2, 2] });
  if (status !== 0) {
    throw new CodeInstancesError(
      "start",
      `can't install the dependencies: "deno ${INSTALL.join(" ")}" failed in ${cwd}`,
    );
  }
}
