import { expect } from "bun:test";
import { chmodSync, copyFileSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Variables } from "./environment.ts";
import { Running } from "./running.ts";
import type { Runtime } from "./runtimes.ts";
import { ROOT, toolchain } from "./toolchains.ts";
import { Workspace } from "./workspace.ts";

/** Loads the plugin as its entry point would. */
export const PLUGIN = {
  PYTHONPATH: join(ROOT, "src/shims/python_package"),
  PYTEST_PLUGINS: "codeinstances.pytest_plugin",
};

/** A folder with some of the files in test/interop/programs/pytest, in which pytest runs with the plugin. */
export class PytestProject extends Workspace {
  readonly #env: Variables;

  constructor(runtime: Runtime, files: readonly string[], env: Variables = {}) {
    super(runtime);
    for (const name of ["seen.py", ...files])
      copyFileSync(join(ROOT, "test/interop/programs/pytest", name), this.path(name));
    this.write("pytest.ini", "[pytest]\n");
    mkdirSync(this.path("home"));
    const words = runtime.command.map((word) => `'${word}'`).join(" ");
    chmodSync(this.write("cli", `#!/bin/sh\nexec ${words} "$@"\n`), 0o755);
    const own = { HOME: this.path("home"), TMPDIR: this.path("tmp"), CODEINSTANCES_EXECUTABLE: this.path("cli") };
    this.#env = { ...PLUGIN, ...own, COLUMNS: "200", ...env };
  }

  /** `seen` is what the tests passed to `see`, by test. `counts` is pytest's last line, without the time. */
  async pytest(args: readonly string[] = [], env: Variables = {}) {
    rmSync(this.path("seen"), { recursive: true, force: true });
    mkdirSync(this.path("seen"));
    const command = [toolchain("pytest"), "-m", "pytest", "-q", "-p", "no:cacheprovider", ...args];
    const ended = await new Running(command, { cwd: this.folder, env: { ...this.#env, ...env } }).finished;
    const seen = Object.fromEntries(
      readdirSync(this.path("seen")).map((name) => [name, `${this.read(`seen/${name}`)}`]),
    );
    const output = ended.stdout + ended.stderr;
    const counts = ended.stdout
      .trimEnd()
      .split("\n")
      .at(-1)
      .replace(/ in [\d.]+s.*/, "");
    return { code: ended.code, output, seen, counts };
  }

  async passing(args?: readonly string[], env?: Variables) {
    const result = await this.pytest(args, env);
    expect(result.code, result.output).toBe(0);
    return result;
  }
}
