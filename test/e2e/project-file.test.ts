import { expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { describeRuntimes } from "../support/runtimes.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

describeRuntimes("the project file", (runtime) => {
  test("is found from a folder below it, unless --no-config is given", async () => {
    const workspace = new Workspace(runtime);
    mkdirSync(workspace.path("a/b"), { recursive: true });
    workspace.write("codeinstances.json", '{ "record": { "output": "kept.instance" }, "ignore-output": true }');
    const below = { cwd: workspace.path("a/b") };
    succeeded(await workspace.run(["record", "--", "echo", "one"], below));
    const replay = (...flags) => workspace.run(["replay", "../../kept.instance", ...flags, "--", "echo", "two"], below);
    expect([(await replay()).code, (await replay("--no-config")).code]).toEqual([0, 1]);
  });
});
