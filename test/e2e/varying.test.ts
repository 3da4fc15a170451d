import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { learn } from "../../mod.ts";
import { cleanEnvironment } from "../support/environment.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";

/** A model's client with no shim to steady it: its ids and process id differ in every run. */
async function agent({ call, fs }, origin) {
  const word = (name) => fs.readFileSync(name, "utf8");
  const messages = [{ role: "user", content: word("ask") }];
  for (const turn of [1, 2]) {
    const metadata = word("ids") ? { request_id: crypto.randomUUID() } : {};
    const { body } = await call(`${origin}/chat`, { body: JSON.stringify({ model: "m", messages, metadata }) });
    messages.push({ role: "tool", tool_call_id: body, content: `${word("result")}, pid ${process.pid}` });
    if (word("ids")) console.log(`turn ${turn} is ${crypto.randomUUID()}`);
  }
}

async function recorded(runtime, ids) {
  const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
  for (const [name, text] of Object.entries({ ask: "be kind", result: "passed", ids })) workspace.write(name, text);
  succeeded(await workspace.record(workspace.program(agent, upstream.origin), { flags: ["--no-values"] }));
  await upstream.stop();
  return workspace;
}

describeRuntimes("what varies", (runtime) => {
  test("--ignore-tool-results answers with a note, in every command, and lets nothing else pass", async () => {
    const workspace = await recorded(runtime, "");
    const note = "call 2 got its recorded answer, though tool results differ at messages[1].content";
    workspace.write("result", "failed");
    expect(await workspace.report([], { flags: ["--ignore-tool-results"] })).toMatchObject({ code: 0, notes: [note] });
    workspace.write("codeinstances.json", '{"ignore-tool-results": true}');
    expect(succeeded(await workspace.run(["test", FILE])).stdout).toContain(note);
    const forked = await workspace.run(["fork", FILE, "--at", "3", "--offline", "-o", "fork.instance"]);
    expect(succeeded(forked).stderr).toContain(note);
    succeeded(await workspace.run(["diff", FILE, "fork.instance"]));
    expect((await workspace.run(["diff", FILE, "fork.instance", "--no-config"])).code).toBe(1);
    workspace.write("ask", "be rude");
    expect((await workspace.report()).divergences[0].changes).toMatchObject([{ path: "messages[0].content" }]);
  });

  test("--learn adds rules under which the run matches, and a changed word still doesn't", async () => {
    const workspace = await recorded(runtime, "yes");
    expect((await workspace.report()).next.slice(0, 2).map(({ command }) => command)).toEqual([
      `codeinstances replay ${FILE} --json --ignore metadata.request_id`,
      `codeinstances replay ${FILE} --json --learn`,
    ]);

    workspace.write("result", "failed");
    const refused = await workspace.replay([], { flags: ["--learn"] });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("[-passed-]{+failed+}") });
    expect(existsSync(workspace.path("codeinstances.json"))).toBe(false);

    expect(await workspace.replay([], { flags: ["--learn", "--keep-workspace", "left"] })).toMatchObject({
      code: 2,
      stderr: "codeinstances: --keep-workspace can't go with --learn, which replays several times\n",
    });

    workspace.write("result", "passed");
    workspace.write("codeinstances.json", "// ours\r\n{}\r\n");
    const { learned, code } = await workspace.report([], { flags: ["--learn", "--run-tool", "git"] });
    expect([code, learned.pace, learned.rules.map(({ rule }) => rule)]).toEqual([
      0,
      undefined,
      [
        "metadata.request_id",
        String.raw`json:messages[*].content=/(?<=^passed, pid )\d+$/`,
        expect.stringContaining(String.raw`output:/(?<=^turn \d+ is )[0-9a-f]{8}`),
      ],
    ]);
    expect(workspace.read("codeinstances.json").toString()).toStartWith('// ours\r\n{\r\n  "ignore": [\r\n');
    expect(await workspace.report()).toMatchObject({ code: 0, notes: [] });
    workspace.write("result", "failed");
    expect((await workspace.report()).kinds).toContain("unknown-request");
  });

  testWith("unshare")("--learn covers an id that the program writes into its workspace", async () => {
    const workspace = new Workspace(runtime);
    const log = workspace.write("log", "");
    const program = workspace.program(({ fs }, path) => fs.writeFileSync(path, `run ${crypto.randomUUID()}\n`), log);
    succeeded(await workspace.record(program, { flags: ["--no-values", "--workspace", log] }));
    const { learned } = await workspace.report([], { flags: ["--learn"] });
    expect(learned.rules).toEqual([{ rule: expect.stringContaining("file:/(?<=^run )"), seen_at: "log" }]);
    expect(await workspace.report()).toMatchObject({ code: 0, notes: [] });
  });

  test("the library learns that a program needs the recorded pace", async () => {
    const workspace = new Workspace(runtime);
    const routes = { "/slow": (request) => sleep(1200).then(() => request.reply()) };
    const { origin, stop } = await startUpstream({ routes });
    const program = workspace.program(async ({ call, sleep }, url) => {
      const answer = call(url).then(() => "the answer");
      console.log(await Promise.race([answer, sleep(700, "the timer")]), "came first");
    }, `${origin}/slow`);
    succeeded(await workspace.record(program));
    await stop();
    const projectFile = workspace.path("codeinstances.json");
    const learned = await learn(workspace.path(FILE), { projectFile, env: cleanEnvironment() });
    expect(learned).toMatchObject({ rules: [], pace: "recorded", report: { matched: true } });
    expect(JSON.parse(workspace.read("codeinstances.json").toString())).toEqual({ pace: "recorded" });
  });
});
