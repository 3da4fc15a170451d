import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { temporaryFolder } from "../support/cleanup.ts";
import type { Runtime } from "../support/runtimes.ts";
import { type RunOptions, succeeded, Workspace } from "../support/workspace.ts";

const IDENTITY = ["AUTHOR", "COMMITTER"].flatMap((role) => [
  [`GIT_${role}_NAME`, "Tester"],
  [`GIT_${role}_EMAIL`, "tester@example.test"],
  [`GIT_${role}_DATE`, "2026-01-02T03:04:05Z"],
]);
export const GIT_ENV = { ...Object.fromEntries(IDENTITY), GIT_CONFIG_GLOBAL: "/dev/null" };

/** A folder of files to record with `--workspace`. Its instance and the CLI's own files are kept apart from it. */
export class Project {
  readonly cli: Workspace;
  readonly top = realpathSync(temporaryFolder());
  readonly folder = join(this.top, "code", "project");
  readonly file: string;

  constructor(runtime: Runtime, files: Record<string, string | Uint8Array> = {}) {
    this.cli = new Workspace(runtime);
    this.file = this.cli.path("run.instance");
    mkdirSync(this.folder, { recursive: true });
    this.write(files);
  }

  write(files: Record<string, string | Uint8Array>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, name)), { recursive: true });
      writeFileSync(join(this.folder, name), content);
    }
    return this;
  }

  sh(script: string, cwd = this.folder) {
    const env = { PATH: process.env.PATH, ...GIT_ENV };
    return execFileSync("sh", ["-ec", script], { cwd, env, encoding: "utf8", stdio: "pipe" });
  }

  commit() {
    this.sh("test -e .git || git init -q; git add -A; git commit -qm work");
    return this;
  }

  /** Every name, mode, time and byte under the folder above the project. */
  state() {
    return this.sh(
      "find . -printf '%p %m %T@ %l\\n' | sort; find . -type f -print0 | sort -z | xargs -0r cksum",
      this.top,
    );
  }

  run(args: readonly string[], options: RunOptions = {}) {
    return this.cli.run(args, this.#from(options));
  }

  /** A string is a shell script. */
  async record(command: string | readonly string[], { flags = ["--workspace", "."], ...options }: RunOptions = {}) {
    const words = typeof command === "string" ? ["sh", "-c", command] : command;
    return succeeded(await this.run(["record", "-o", options.file ?? this.file, ...flags, "--", ...words], options));
  }

  replay(options: RunOptions = {}, command: readonly string[] = []) {
    return this.cli.replay(command, this.#from(options));
  }

  report(options: RunOptions = {}, command: readonly string[] = []) {
    return this.cli.report(command, this.#from(options));
  }

  #from(options: RunOptions): RunOptions {
    return { cwd: this.folder, file: this.file, ...options, env: { ...GIT_ENV, ...options.env } };
  }
}
