import { afterAll, expect, setDefaultTimeout, test } from "bun:test";
import { cleanUp } from "../support/cleanup.ts";
import { describeWith } from "../support/toolchains.ts";
import { succeeded } from "../support/workspace.ts";
import { GO_TEST_TIMEOUT_MS, GoProject } from "./go-hook-project.ts";

setDefaultTimeout(GO_TEST_TIMEOUT_MS);
afterAll(cleanUp);

async function expectReplays(script: string, env = {}) {
  const project = new GoProject("goroutines");
  project.build();
  const { stdout } = succeeded(await project.record(["sh", "-c", script], { env }));
  for (let round = 0; round < 5; round++) expect(succeeded(await project.replay([], { env })).stdout).toBe(stdout);
  return { project, stdout };
}

describeWith("go")("the Go hook's lanes", () => {
  test("give goroutines in several processes their own values, in any order", async () => {
    // On one processor, ids always rise in the order of creation.
    const { stdout } = await expectReplays("(./agent a & ./agent b & ./agent c & wait) | sort", { GOMAXPROCS: "1" });
    expect(new Set(stdout.match(/:\d+ \d+/g)).size).toBe(3 * 26);
  });

  test("follow their names through a pool of workers", async () => {
    const { project, stdout } = await expectReplays("./agent lanes");
    expect(new Set(stdout.match(/:\d+ \d+/g)).size).toBe(30);
    expect((await project.report()).notes).toEqual([]);
  });
});
