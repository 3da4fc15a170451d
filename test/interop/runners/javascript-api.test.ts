// Each runner keeps its own ways of declaring a test.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { TestProject } from "../../support/javascript-runners.ts";
import { NODE } from "../../support/runtimes.ts";
import { ROOT } from "../../support/toolchains.ts";
import { startUpstream } from "../../support/upstream.ts";
import { describeRunners } from "./each-runner.ts";

const LIKE_VITEST = `
  test.each([["a"], ["b"]])("row %s", async (letter) => see("row " + letter, await ask(word)));
  test.each([1, 2])("one title", async (number) => see("title " + number, await ask(word)));
  test.for([3])("for %d", async (number) => see("for " + number, await ask(word)));
  test.skipIf(false)("not skipped", async () => see("not skipped", await ask(word)));
  const withFixtures = test.extend({
    always: [async ({}, use) => use(await ask(word)), { auto: true }],
    asked: async ({}, use) => use(await ask(word + Math.random())),
  });
  withFixtures("fixtures", ({ always, asked, task }) => see(task.name, [always, asked]));
  withFixtures("skips itself", async ({ skip }) => { if (process.env.NOW === "2000") skip(); await ask(word); });
  test.fails("meant to fail", async () => { await ask(word); throw new Error("as meant"); });
  test("fake timers", async () => {
    vi.useFakeTimers({ toFake: ["Date", "setTimeout"] });
    const start = Date.now();
    vi.advanceTimersByTime(5000);
    const later = Date.now() - start;
    vi.setSystemTime(Number(process.env.NOW));
    assert.deepEqual([later, Date.now()], [5000, Number(process.env.NOW)]);
    see("fake timers", await ask(word + start));
  });
  test("timers that are still fake", async () => { see("still fake", await ask(word)); vi.useRealTimers(); });
  describe.concurrent("together", () => { TOGETHER });
  describe.concurrent("beside", () => { test.concurrent("D", () => takeTurn("D")); });`;

const OWN_WAYS = {
  vitest: `${LIKE_VITEST}
    for (const copy of [1, 2]) test("twice", async (context) => see(context.task.name + copy, await ask(word)));
    let tries = 0;
    test("retried", { retry: 1 }, async () => { see("retried", await ask(word)); assert.equal(++tries, 2); });`,
  "bun-test": `${LIKE_VITEST}
    test("callback", (done) => void ask(word).then((answer) => { see("callback", answer); done(); }), 3000);`,
  "node-test": `
    test("callback", (t, done) => void ask(word).then((answer) => { see(t.name, answer); done(); }));
    for (const copy of [1, 2]) test("twice", async (t) => see(t.name + copy, await ask(word)));
    test("subtests", { timeout: 30_000 }, async (t) => {
      await t.test("inner", async () => see("inner", await ask(word)));
      await test("marked inner", async () => see("marked inner", await ask(word)));
    });
    unmarked("unmarked parent", () => test("marked child", async () => see("child", await ask(word))));
    test("skips itself", async (t) => (process.env.NOW === "2000" ? t.skip() : ask(word)));
    test("fake timers", async (t) => {
      t.mock.timers.enable({ apis: ["Date", "setTimeout"], now: Number(process.env.NOW) });
      assert.equal(Date.now(), Number(process.env.NOW));
      see("fake timers", await ask(word));
    });
    describe("together", { concurrency: true }, () => { TOGETHER });`,
};

const TOGETHER = `
  test("A", () => takeTurn("A"));
  unmarked("B", async () => { await sleep(5); await fetch(url + "/live"); });
  test("C", () => takeTurn("C"));`;

describeRunners("the runner's own API", (runner) => {
  test("tables, fixtures, fake timers and concurrent tests are recorded apart, and each can diverge", async () => {
    const upstream = await startUpstream();
    const project = new TestProject(runner, { URL: upstream.origin, WORD: "tea", NOW: "1000" });
    project.tests(`
      const word = process.env.WORD;
      const takeTurn = async (name) => { const first = await ask(word); await sleep(20); see(name, [first, await ask(word)]); };
      test.skip("skipped", () => see("skipped", true));
      test.todo("to do");
      ${OWN_WAYS[runner.kind].replace("TOGETHER", TOGETHER)}`);
    const recorded = await project.pass("record");
    expect(Object.keys(recorded.seen)).toContain("fake timers");
    expect(Object.keys(recorded.seen)).not.toContain("skipped");
    expect(project.instances().filter((name) => /^skipped|^to-do|failed/.test(name))).toEqual([]);
    upstream.requests.length = 0;

    const replayed = await project.pass("replay", [], { NOW: "2000" });
    expect(replayed.seen).toEqual(recorded.seen);
    expect(replayed.output).not.toMatch(/codeinstances: (?!connections that go round)/);
    expect(upstream.requests.map(({ path }) => path)).toEqual(["/live"]);

    const changed = await project.run("replay", [], { WORD: "coffee" });
    const diverged = changed.output.match(/codeinstances show .*/g).map((line) => /[\w-]+\.instance\b/.exec(line)[0]);
    expect([...new Set(diverged)].sort()).toEqual(project.instances());
    if (runner.kind !== "node-test") expect(changed.failed.join()).toMatch(/meant to fail|unnamed/);
  });

  test("the command that a missing file names records that test alone", async () => {
    const upstream = await startUpstream();
    const project = new TestProject(runner, { URL: upstream.origin });
    project.tests(`
      describe("the shop's (new) agent", () => { test("costs $5?", () => ask("a").then(() => {})); });
      test("other", () => ask("b").then(() => {}));`);
    const [command] = /CODEINSTANCES_MODE=record .*costs.*'(?: a\.test\.mjs)?/.exec((await project.run()).output);
    const [program, script] = runner.command();
    const own = command.replace(/ (?:npx vitest|node|bun) /, ` ${program} ${runner.kind === "vitest" ? script : ""} `);
    expect((await project.start(["sh", "-c", own])).code).toBe(0);
    expect(project.instances()).toEqual([expect.stringMatching(/^the-shop-s-new-agent-costs-5-/)]);
  });

  test("its types come with it, and know every option", async () => {
    const project = new TestProject(runner);
    const options = `{
      ignore: ["id", /a/], ignoreToolResults: true, ignoreHost: ["a.test"], maySkip: ["b.test"], strict: true, loose: false,
      pace: "instant", tool: ["git *"], runTool: ["git *"], env: ["A"], redact: ["tok_[a-z]+"], keepSecrets: false,
      keepEntropy: true, noValues: true, passthrough: ["c.test"], allow: ["d.test:1"], upstreamCa: ["upstream.pem"],
      resolve: ["e.test=127.0.0.1"],
    }`;
    project.write(
      "typed.ts",
      `import { type InstanceOptions, test } from "codeinstances/${runner.kind}";
      const instance: Required<InstanceOptions> = ${options};
      test.skip("typed", { timeout: 5, instance }, async () => {});
      // @ts-expect-error
      test("misspelt", { instance: { ingore: [] } }, () => {});`,
    );
    const types = runner.kind === "bun-test" ? "bun" : "node";
    const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", types];
    const checked = await project.start([NODE, join(ROOT, "node_modules/typescript/bin/tsc"), ...flags, "typed.ts"]);
    expect(checked).toMatchObject({ code: 0, stdout: "" });
    project.tests(`test("options", { instance: ${options} }, () => {});`);
    await project.pass("record");
    expect(project.instances()).toEqual(["options.instance"]);
  });
});
