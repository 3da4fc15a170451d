import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { embed } from "../support/embedding.ts";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { Workspace } from "../support/workspace.ts";
import { type Wrapper, withoutNetwork } from "../support/wrappers.ts";
import { twoRuns } from "./two-runs.ts";

/** A namespace that has an interface besides its loopback. Both ends of the link are inside, so it leads nowhere. */
const withInterface: Wrapper = (command) =>
  withoutNetwork(["sh", "-c", 'ip link add type veth && exec "$@"', "sh", ...command]);

describeRuntimes("the library's test and shrink", (runtime) => {
  const recorded = lazily(() => twoRuns(runtime));
  const inside = async (wrap: Wrapper) =>
    new Workspace({ ...runtime, command: wrap(runtime.command) }, (await recorded()).folder);

  test("test gives a result for each run, and tells of each as it ends", async () => {
    const found = await embed(await recorded(), async ({ test }) => {
      const [told, progress] = [[], []];
      const all = await test("runs", {
        jobs: 1,
        onResult: ({ status }) => told.push(status),
        onProgress: ({ done, total }) => progress.push(`${done}/${total}`),
      });
      return { all, told, progress, share: await test("runs", { shard: { index: 1, count: 2 }, expect: "match" }) };
    });
    expect(found.all).toMatchObject({ passed: 1, failed: 1, skipped: 0, found: 2 });
    expect(found.all.tests).toMatchObject([
      { file: "runs/bad.instance", message: "still fails with exit 1", expected: "pass", timedOut: false },
      { file: "runs/good.instance", message: "matched", report: { matched: true } },
    ]);
    expect(found.all.tests[0].stderr).toContain("the order is lost");
    expect([found.told, found.progress]).toEqual([
      ["failed", "passed"],
      ["0/2", "1/2", "2/2"],
    ]);
    expect(found.share).toMatchObject({ passed: 1, failed: 0, found: 2, tests: [{ file: "runs/bad.instance" }] });
  });

  test("test takes a command, an environment and a folder, and an abort rejects", async () => {
    const found = await embed(await recorded(), async ({ test }) => {
      const command = ["sh", "-c", 'test -f good.instance && test "$FIXED" = yes'];
      const env = { PATH: process.env.PATH, FIXED: "yes" };
      const fixed = await test("runs/bad.instance", { command, env, cwd: "runs" });
      const controller = new AbortController();
      const stopped = test("runs", { jobs: 1, signal: controller.signal, onResult: () => controller.abort() });
      return [fixed.tests[0].message, await stopped.catch(({ name }) => name)];
    });
    expect(found).toEqual(["now ends with 0", "AbortError"]);
  });

  test("shrink finds the field, and keeps a run that fails the same way", async () => {
    const found = await embed(await recorded(), async ({ shrink, replay }) => {
      const runs = [];
      const options = { pass: "runs/good.instance", output: "small.instance", match: [/is lost/g] };
      const result = await shrink("runs/bad.instance", { ...options, onRun: (count) => runs.push(count) });
      const refused = await shrink("runs/good.instance", { pass: "runs/bad.instance" }).catch((error) => error);
      return { result, runs, again: await replay(result.output), refused: [refused.option, refused.message] };
    });
    const fields = [{ path: "state", good: '"paid"', bad: '"lost"' }];
    expect(found.result).toMatchObject({ shrunk: true, minimal: true, causes: [{ seq: 1, goodSeq: 1, fields }] });
    expect(found.runs).toHaveLength(found.result.runs);
    expect(found.again).toMatchObject({ matched: true, ending: { code: 1 } });
    expect(found.refused).toEqual([
      "match",
      "runs/good.instance ended with exit 0; say with match what is wrong in its output",
    ]);
  });

  testWith("unshare")(
    "both say that they aren't isolated where there is an interface, and refuse if they must be",
    async () => {
      const workspace = await inside(withInterface);
      const found = await embed(workspace, async ({ test, shrink }) => {
        const jobs = [
          (options) => test("runs/good.instance", options),
          (options) => shrink("runs/bad.instance", { pass: "runs/good.instance", ...options }),
        ];
        const outcomes = [];
        for (const job of jobs) {
          const { isolated, notIsolatedBecause } = await job({ command: ["true"] });
          const { code, message } = await job({ command: ["touch", "ran"], isolate: true }).catch((error) => error);
          outcomes.push({ isolated, notIsolatedBecause, code, message });
        }
        return outcomes;
      });
      const outcome = {
        isolated: false,
        notIsolatedBecause: expect.stringMatching(/^this process has the network interface veth\d/),
        code: "start",
        message: expect.stringMatching(/^can't isolate the program: this process has the network interface/),
      };
      expect(found).toEqual([outcome, outcome]);
      expect(existsSync(workspace.path("ran"))).toBe(false);
    },
  );

  testWith("unshare")("with only a loopback they are isolated, unless the options say otherwise", async () => {
    const found = await embed(await inside(withoutNetwork), async ({ test }) => {
      const outcomes = [];
      for (const options of [{}, { isolate: true }, { isolate: false }, { allow: ["127.0.0.1:9"] }]) {
        const { isolated, notIsolatedBecause } = await test("runs/good.instance", { command: ["true"], ...options });
        outcomes.push(notIsolatedBecause ?? isolated);
      }
      return [
        ...outcomes,
        await test("runs", { isolate: true, allow: ["127.0.0.1:9"] }).catch(({ message }) => message),
      ];
    });
    expect(found).toEqual([
      true,
      true,
      "--no-isolate was given",
      "--allow needs a way out",
      "isolate leaves no way out, so it can't be used with allow",
    ]);
  });
});
