import { expect, test } from "bun:test";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { Workspace } from "../support/workspace.ts";
import { inTerminal, type Wrapper } from "../support/wrappers.ts";

const inOnePipe: Wrapper = (command) => ["sh", "-c", 'exec "$@" 2>&1', "sh", ...command];

describeRuntimes("our verdict starts on a new line", (runtime) => {
  test("after stdout in the same pipe, and adds nothing to a stdout of its own", async () => {
    const workspace = new Workspace(runtime);
    const recorded = await workspace.record(["printf", "42"], { wrap: inOnePipe });
    expect(recorded.stdout).toMatch(/^42\ncodeinstances: /);
    expect((await workspace.replay([], { wrap: inOnePipe })).stdout).toContain("\n42\ncodeinstances: matched");
    const apart = await workspace.replay();
    expect(apart.stdout).toBe("42");
    expect(apart.stderr).not.toContain("\n\n");
  });

  test("after stderr, with no blank line after a whole one", async () => {
    const workspace = new Workspace(runtime);
    expect((await workspace.record(["sh", "-c", "printf 9%% >&2"])).stderr).toMatch(/^9%\ncodeinstances: /);
    expect((await workspace.record(["sh", "-c", "echo done >&2"])).stderr).toMatch(/^done\ncodeinstances: /);
  });

  testWith("script")("in a terminal", async () => {
    const { stdout } = await new Workspace(runtime).record(["printf", "42"], { wrap: inTerminal });
    expect(stdout).toMatch(/42\r\ncodeinstances: /);
  });
});
