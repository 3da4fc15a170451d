import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { TestProject } from "../../support/javascript-runners.ts";
import { startUpstream } from "../../support/upstream.ts";
import { describeRunners } from "./each-runner.ts";

describeRunners("marked tests", (runner) => {
  async function setUp() {
    const upstream = await startUpstream({ secure: true });
    return { upstream, project: new TestProject(runner, { URL: upstream.origin }) };
  }

  test("each has a file with its calls, clock and random values, and replays alone or in another order", async () => {
    const { upstream, project } = await setUp();
    const agent = `
      import { randomUUID } from "node:crypto";
      export function prompt() {
        const id = randomUUID();
        const time = Date.now();
        return [id, time, new Date().toISOString(), Math.random(), crypto.randomUUID()].join();
      }`;
    // A compiler drops the lines of a type, and so moves the others.
    const [file, types] =
      runner.kind === "node-test" ? ["agent.mjs", ""] : ["agent.ts", "interface Order {\n  id: string;\n}\n"];
    project.write(file, types + agent);
    const tests = [
      'test("first", async () => see("first", [await ask(prompt()), await ask(prompt())]));',
      'describe("shop", () => { test("Second/2", async () => see("second", await ask(prompt()))); });',
      'describe("hooks", () => { let before; beforeEach(async () => { before = await ask(prompt()); }); afterEach(async () => see("after", await ask("after"))); test("third", () => see("third", before)); });',
    ];
    const write = (list: string[]) => project.tests([`import { prompt } from "./${file}";`, ...list].join("\n"));
    write(tests);
    const missing = await project.run();
    expect(missing.failed).toEqual(["Second/2", "first", "third"]);
    expect(missing.output).toMatch(
      /first\.instance is missing; to record it, run: CODEINSTANCES_MODE=record .*a\.test\.mjs/,
    );
    expect(upstream.requests).toHaveLength(0);

    const recorded = await project.pass("record");
    expect(upstream.requests).toHaveLength(5);
    expect(project.instances().map((name) => name.replace(/-\w{8}\./, "."))).toEqual([
      "first.instance",
      "hooks-third.instance",
      "shop-second-2.instance",
    ]);
    await upstream.stop();

    project.write(file, `// A line that moves the others.\n${agent.replace("const time", "Date.now();\n$&")}`);
    write(tests.toReversed());
    const replayed = await project.pass();
    expect(replayed.seen).toEqual(recorded.seen);
    expect(replayed.output).not.toContain("can be deleted");

    write([tests[1]]);
    const alone = await project.pass();
    expect(alone.seen).toEqual({ second: recorded.seen.second });
    expect(alone.output).toMatch(/can be deleted:\n.*first\.instance\n.*hooks-third/);

    write([tests[0], ...tests.slice(1).map((text) => text.replace("describe", "describe.skip"))]);
    expect((await project.pass()).output).not.toContain("can be deleted");
  });

  test("a divergence fails the test even if it is swallowed, and a failed recording spares the good file", async () => {
    const { upstream, project } = await setUp();
    const write = (word: string, more = "") =>
      project.tests(`
        test("swallows", async () => { await ask("${word}").catch(() => {}); ${more} });
        test("throws", async () => assert.match(await ask("${word}"), /^[\\da-f-]{36}$/));
        test("skips_a_call", async () => { if ("${word}" === "tea") await ask("a"); });
        test("ignores", { instance: { ignore: [/tea|coffee/] } }, async () => see("ignores", await ask("${word}")));
        test("same", async () => see("same", await ask("same")));`);
    write("tea");
    const recorded = await project.pass("once");
    const good = readFileSync(project.path("a.test.mjs.instances/swallows.instance"));

    write("coffee");
    const replayed = await project.run("once");
    expect(upstream.requests).toHaveLength(5);
    expect(replayed.code).toBe(1);
    expect(replayed.failed).toEqual(["skips_a_call", "swallows", "throws"]);
    expect(replayed.output).toMatch(/codeinstances: [\s\S]*tea[\s\S]*coffee[\s\S]*to record the test again/);
    expect(replayed.seen).toEqual(recorded.seen);

    write("coffee", 'throw new Error("broken");');
    expect((await project.run("record")).failed).toEqual(["swallows"]);
    expect(readFileSync(project.path("a.test.mjs.instances/swallows.instance"))).toEqual(good);
    expect(project.instances()).toContain("swallows.failed.instance");
  });

  test("temporary folders don't spoil a match, wherever they were made and whatever was left in them", async () => {
    const { upstream, project } = await setUp();
    project.tests(`
      import { tmpdir } from "node:os";
      const ofFile = fs.mkdtempSync(tmpdir() + "/work-");
      let ofSuite;
      beforeAll(async () => { ofSuite = await fs.promises.mkdtemp(tmpdir() + "/work-"); });
      test("folders", async () => {
        const own = fs.mkdtempSync(tmpdir() + "/work-");
        assert.deepEqual(fs.readdirSync(own), []);
        fs.writeFileSync(own + "/left", "behind");
        see("answer", await ask([ofFile, ofSuite, own].map((folder) => folder + "/" + process.env.NAME).join(" ")));
      });`);
    const recorded = await project.pass("record", [], { NAME: "a.txt" });
    await upstream.stop();
    expect((await project.pass("replay", [], { NAME: "a.txt" })).seen).toEqual(recorded.seen);
    const elsewhere = { NAME: "a.txt", TMPDIR: project.path("home") };
    expect((await project.pass("replay", [], elsewhere)).seen).toEqual(recorded.seen);
    expect((await project.run("replay", [], { NAME: "b.txt" })).failed).toEqual(["folders"]);
    expect(readdirSync(project.path("home")).filter((name) => name.startsWith("codeinstances"))).toEqual([]);
  });

  test("if the recorder dies, marked tests fail and say so, and nothing goes out", async () => {
    const { upstream, project } = await setUp();
    project.tests(`
      test("loses_it", async () => {
        const [pid] = fs.readFileSync("/proc/thread-self/children", "utf8").trim().split(" ");
        assert.match(fs.readFileSync("/proc/" + pid + "/cmdline", "utf8"), /cli\\.js\\0runner/);
        process.kill(Number(pid), "SIGKILL");
        await ask("a").catch(() => {});
      });
      test("next", () => ask("a"));
      unmarked("unmarked", () => {});`);
    const { failed, output } = await project.run("record");
    expect(failed).toEqual(["loses_it", "next"]);
    expect(output).toContain("the recorder ended with SIGKILL");
    expect(upstream.requests).toHaveLength(0);
  });

  test("a wrong option or mode fails the test by name, and nothing goes out", async () => {
    const { upstream, project } = await setUp();
    project.tests(`
      test("unknown", { instance: { ingore: ["id"] } }, () => ask("a"));
      test("no_object", { instance: "id" }, () => ask("a"));
      test("plain", () => ask("a"));`);
    const { failed, output } = await project.run("recrod");
    expect(failed).toEqual(["no_object", "plain", "unknown"]);
    for (const cause of ["ingore", '"instance" must be an object', 'must be replay, record or once, not "recrod"'])
      expect(output).toContain(cause);
    expect(upstream.requests).toHaveLength(0);
  });
});
