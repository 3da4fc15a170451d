import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cleanUpLater, temporaryFolder } from "../support/cleanup.ts";
import type { Variables } from "../support/environment.ts";
import { Running } from "../support/running.ts";
import { ROOT } from "../support/toolchains.ts";
import { succeeded } from "../support/workspace.ts";

/** A first install on a new machine downloads everything. */
export const INSTALL_MS = 300_000;

/** Without the checkout's tools, which `npm test` puts there. */
export const USER_PATH = process.env.PATH.split(delimiter)
  .filter((folder) => !folder.includes("node_modules"))
  .join(delimiter);

const SET_BY_NPM_RUN = /^(?:npm_(?:package_|lifecycle_|command|config_local_prefix)|INIT_CWD)/;

/** This machine's own environment, since that is where its registry and certificates may be set. */
const INSTALLER_ENV: Variables = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !SET_BY_NPM_RUN.test(name))),
  PATH: USER_PATH,
  XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
};

export async function runIn(cwd: string, command: string[], env: Variables = {}) {
  return succeeded(
    await new Running(command, { cwd, env: { ...INSTALLER_ENV, ...env }, patience: INSTALL_MS }).finished,
  );
}

/** Like `lazily`, for a folder. Two test files may share a worker, and the first one's clean-up removes it. */
function untilCleanUp<T>(make: () => Promise<T>) {
  let made: Promise<T> | undefined;
  return () => {
    if (!made) cleanUpLater(() => (made = undefined));
    made ??= make();
    return made;
  };
}

/** A repository that holds the checkout as it is now, committed or not. */
export const repository = untilCleanUp(async () => {
  const folder = temporaryFolder();
  const listing = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT });
  for (const path of listing.toString().split("\0")) {
    if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(folder, path));
  }
  const env = { PATH: USER_PATH, GIT_CONFIG_GLOBAL: "/dev/null" };
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "-m", "Copy the checkout"]]) {
    execFileSync("git", args, { cwd: folder, env, stdio: "pipe" });
  }
  return folder;
});

export async function freshClone() {
  const folder = temporaryFolder();
  await runIn(folder, ["git", "clone", "--quiet", await repository(), "."]);
  return folder;
}

/** Packed in a clone, since packing rebuilds the dist folder that other tests run. */
export const tarball = untilCleanUp(async () => {
  const clone = await freshClone();
  symlinkSync(join(ROOT, "node_modules"), join(clone, "node_modules"));
  await runIn(clone, ["npm", "pack"]);
  return join(
    clone,
    readdirSync(clone).find((name) => name.endsWith(".tgz")),
  );
});

/** An empty project after this command. Its path has a space in it, as many users' do. */
export async function projectAfter(command: string[], env?: Variables) {
  const folder = join(temporaryFolder(), "my agent");
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{ "private": true, "type": "module" }\n');
  await runIn(folder, command, env);
  return folder;
}
