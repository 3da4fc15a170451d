import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Running } from "../../support/running.ts";
import { describeRuntimes, NODE } from "../../support/runtimes.ts";
import { testWith, toolchain } from "../../support/toolchains.ts";
import { succeeded, Workspace } from "../../support/workspace.ts";

const PROGRAM = join(import.meta.dirname, "behaviours.py");
const BEHAVIOURS = Array.from(readFileSync(PROGRAM, "utf8").matchAll(/^def (\w+)\(\):/gm), ([, name]) => name);

describeRuntimes("a kept command", (runtime) => {
  testWith("python3", "script")("behaves as it does alone, both while it is recorded and on replay", async () => {
    const workspace = new Workspace(runtime);
    // Deno can't close its own stdout.
    const names = BEHAVIOURS.filter((name) => runtime.name !== "deno" || name !== "output_closed_early");
    const command = [toolchain("python3"), PROGRAM, NODE, ...names];
    const stdin = "for the program";
    const alone = succeeded(await new Running(command, { cwd: workspace.folder, stdin }).finished);
    expect(alone.stdout.trimEnd().split("\n")).toHaveLength(names.length);
    const recorded = succeeded(await workspace.record(command, { stdin, flags: ["--tool", "sh"] }));
    expect(recorded.stdout).toBe(alone.stdout);
    expect(recorded.stderr).not.toContain("warning");
    expect((await workspace.show()).calls.length).toBeGreaterThan(names.length);
    const replayed = succeeded(await workspace.replay());
    expect(replayed.stdout).toBe(alone.stdout);
    expect(replayed.stderr).not.toMatch(/note|fits --tool/);
  });
});
