import { afterAll, expect, test } from "bun:test";
import { join } from "node:path";
import { cleanUp } from "../support/cleanup.ts";
import { Running } from "../support/running.ts";
import { BUNDLE, NODE } from "../support/runtimes.ts";
import { ROOT } from "../support/toolchains.ts";
import { succeeded } from "../support/workspace.ts";

afterAll(cleanUp);

test("the demo records, replays with its server stopped, and shows a divergence", async () => {
  const { stdout, stderr } = succeeded(
    await new Running([NODE, join(ROOT, "examples/demo/demo.mjs"), BUNDLE]).finished,
  );
  const answers = stdout.match(/^agent: I checked: .*/gm);
  expect(answers).toEqual([answers[0], answers[0]]);
  expect(stderr).toMatch(/The model API answered 400: .*isn't in the recording/);
});
