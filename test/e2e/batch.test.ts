import { expect, test } from "bun:test";
import { join } from "node:path";
import { glance } from "../../src/format/glance.ts";
import { bytesSource } from "../../src/format/reader.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { lazily } from "../support/lazily.ts";
import { startModel } from "../support/model-api.ts";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { ROOT } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

const HOSTILE = "````\n# @everyone <img src=x> \x1b[2J";

describeRuntimes("a folder of runs", (runtime) => {
  const night = lazily(async () => {
    const [workspace, model] = [new Workspace(runtime), await startModel()];
    const agent = [NODE, join(ROOT, "examples/demo/agent.mjs"), "Where is the order of Acme?"];
    succeeded(await workspace.record(agent, { file: "runs/good.instance", env: { MODEL_URL: model.origin } }));
    for (const order of [17, 2048]) {
      const crashing = workspace.program((_, id) => {
        throw new RangeError(`no order ${id}`);
      }, order);
      const source = workspace.write("agent.mjs", await Bun.file(crashing[1]).text());
      await workspace.record([NODE, source], { file: `runs/late/crash-${order}.instance` });
    }
    await workspace.record(["sh", "-c", 'echo "$0" >&2; exit 3', HOSTILE], { file: "runs/it's.instance" });
    const changed = Buffer.from(workspace.read("runs/good.instance"));
    changed[changed.length >> 1] ^= 1;
    workspace.write("broken.instance", changed);
    const json = async (...args) => JSON.parse((await workspace.run([...args, "--json"])).stdout);
    return {
      workspace,
      json,
      files: async (...args) => (await json("ls", "runs", ...args)).runs.map(({ file }) => file),
    };
  });

  test("ls gives the figures of show, from the ends of the file or without a summary", async () => {
    const { workspace, json } = await night();
    const { totals, id } = await workspace.show("runs/good.instance");
    const whole = workspace.read("runs/good.instance");
    expect(glance(bytesSource(whole), codecs).summary.turns).toBe(2);
    workspace.write("torn.instance", whole.subarray(0, -120));
    const [sealed, torn] = (await json("ls", "runs/good.instance", "torn.instance")).runs;
    const { input_tokens, output_tokens } = totals.usage;
    expect(sealed).toMatchObject({ id, ending: "exit 0", failed: false, calls: 2, input_tokens, output_tokens });
    expect(torn).toEqual({ ...sealed, file: "torn.instance", id: null });
    const { stdout } = succeeded(await workspace.run(["ls", "runs"]));
    expect(stdout).toMatch(/^runs\/good.instance +\d{4}-\d\d-\d\d [\d:]{8} +exit 0 .* 2 +[\d,]+ .*agent.mjs/m);
    expect(stdout.trimEnd().split("\n")).toHaveLength(5);
  });

  test("ls sorts and filters", async () => {
    const { workspace, files } = await night();
    expect(await files("--failed", "--reverse", "--limit", "2")).toEqual([
      "runs/it's.instance",
      "runs/late/crash-2048.instance",
    ]);
    expect(await files("--sort", "Tokens", "--limit", "1", "--since", "1h")).toEqual(["runs/good.instance"]);
    expect(await files("--command", "Acme", "--passed")).toEqual(["runs/good.instance"]);
    expect(await files("--until", "2001-01-01")).toEqual([]);
    expect((await workspace.run(["ls", "--since", "2026-02-30"])).stderr).toContain('not "2026-02-30"');
  });

  test("grep finds a prompt once, and exits as grep does", async () => {
    const { workspace, json } = await night();
    const { matches } = await json("grep", "-i", "order of acme", "runs");
    expect(matches.map(({ file, call, place }) => [file, call, place])).toEqual([
      ["runs/good.instance", null, "command"],
      ["runs/good.instance", 1, "user"],
    ]);
    const grep = (...args) => workspace.run(["grep", ...args]);
    expect(await grep("-l", "-F", "no order 17", "runs")).toMatchObject({
      code: 0,
      stdout: "runs/late/crash-17.instance\n",
    });
    expect((await grep("everyone", "runs")).stdout).toContain("stderr: # @everyone");
    expect(await grep("Globex", "runs")).toMatchObject({ code: 1, stdout: "" });
    expect(await grep("(", "runs")).toMatchObject({ code: 2, stderr: expect.stringContaining("give -F") });
    expect((await grep("-q", "Acme", "broken.instance", "runs")).code).toBe(0);
  });

  test("group puts the biggest group first", async () => {
    const { groups } = await (await night()).json("group", "runs");
    expect(groups.map(({ runs }) => runs)).toEqual([
      ["runs/late/crash-17.instance", "runs/late/crash-2048.instance"],
      ["runs/it's.instance"],
    ]);
    expect(groups[0].fingerprint).toStartWith("exit 1 | RangeError: no order # | at ");
  });

  test("report keeps the run's text inside fences, and its command names the file", async () => {
    const { workspace } = await night();
    const { stdout } = succeeded(await workspace.run(["report", "runs/it's.instance"]));
    const html = Bun.markdown.html(stdout);
    expect(html).toContain("@everyone");
    expect(html.replace(/<pre>.*?<\/pre>/gs, "")).not.toMatch(/everyone|<img/);
    expect(stdout).not.toContain("\x1b");
    const [, path] = /^codeinstances replay (.*)$/m.exec(stdout);
    expect(Bun.spawnSync(["sh", "-c", `test -f ${path}`], { cwd: workspace.folder }).exitCode).toBe(0);
  });

  test.each(["ls", "grep .", "group", "report"])("%s names a damaged file and carries on", async (words) => {
    const command = words.split(" ");
    const { code, stdout, stderr } = await (await night()).workspace.run([
      ...command,
      "broken.instance",
      "runs",
      "--json",
    ]);
    expect(stderr).toMatch(/^codeinstances: broken.instance is damaged: .*\n$/);
    expect(JSON.parse(stdout).errors.map(({ file }) => file)).toEqual(["broken.instance"]);
    expect(stdout).toContain("runs/late/crash-17.instance");
    expect(code).toBe(2);
  });
});
