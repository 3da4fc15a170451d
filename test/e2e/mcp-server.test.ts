import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { START, write } from "../format/instances.ts";
import { asks, chat, eventsOfCalls, exited, printed, result, says, user } from "../inspect/runs.ts";
import { mcpClient } from "../support/mcp-client.ts";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";

const READING = ["list_runs", "group_failures", "grep_runs", "show_run", "show_call", "show_output", "diff_runs"];
const TRACEBACK = `Traceback (most recent call last):\n  File "/app/agent.py", line 9, in total\n    x\nKeyError: 'price'\n`;
const CATALOGUE = Array.from({ length: 1500 }, (_, at) => `item ${at} from Zürich 語`).join("\n");

function agentRun(price: string, ...ending) {
  const asked = asks("c1", "lookup", '{"sku":7}');
  const pages = Array.from({ length: 300 }, (_, at) => ({ url: `https://shop.test/${at}`, answer: price }));
  const calls = [
    chat([user("What does it cost?\n#9 \x1b[2J")], asked),
    { method: "GET", url: "https://shop.test/catalogue", answer: CATALOGUE },
    chat([user("What does it cost?\n#9 \x1b[2J"), asked, result("c1", price)], says(`It is ${price}.`)),
  ];
  return write([START, ...eventsOfCalls([...calls, ...pages]), ...ending]);
}

async function folderOfRuns(workspace: Workspace) {
  for (const folder of ["runs/night", "runs-private"]) mkdirSync(workspace.path(folder), { recursive: true });
  const log = printed("stderr", `${"working\n".repeat(20_000)}${TRACEBACK}`);
  workspace.write("runs/good.instance", await agentRun("12 euros", exited(0)));
  workspace.write("runs/night/bad.instance", await agentRun("unknown", log, exited(1)));
  workspace.write("runs-private/secret.instance", await agentRun("classified", exited(1)));
}

const AGENT = `const [origin] = process.argv.slice(2);
const stock = await fetch(origin + "/stock");
console.log("stock", stock.status, await stock.text(), process.env.SHOP_API_KEY);
if (!stock.ok) console.log("told", (await fetch(origin + "/alert")).status);
const messages = [{ role: "user", content: "Hi" }];
await fetch(origin + "/v1/chat/completions", { method: "POST", body: JSON.stringify({ model: "m", messages }) });
`;

const WAITING = `import { writeFileSync } from "node:fs";
process.on("SIGTERM", () => process.exit(writeFileSync("ended", "")));
console.log("noise");
writeFileSync("begun", "");
setInterval(() => {}, 1000);
`;

describeRuntimes("mcp", (runtime) => {
  testWith("unshare")("leads from a folder to the body of one call, a page at a time", async () => {
    const workspace = new Workspace(runtime);
    await folderOfRuns(workspace);
    workspace.write("runs/broken.instance", "not a run");
    const options = { wrap: withoutNetwork, protocol: "2026-07-28" };
    const { ask, call, refusal, toolNames } = await mcpClient(workspace, ["runs"], options);
    const run = "night/bad.instance";

    expect(await toolNames()).toEqual(READING);
    expect(await ask("list_runs", { failed: true })).toMatch(
      /^1 of 2 runs; 1 file not read.*\nnight\/bad.instance: exit 1;.* 303 calls;.*\nnot read: broken.instance/,
    );
    expect(await ask("group_failures")).toContain("group 1, 1 run: exit 1, KeyError: 'price'");
    expect(await ask("group_failures", { group: 1 })).toContain(`group 1 has 1 run`);
    expect(await ask("grep_runs", { pattern: "zürich", ignore_case: true, path: "night", per_run: 2 })).toMatch(
      /found in 1 of 1 run\nnight\/bad.instance, its first 2.*\n {2}call 2, response: item 0 .*\n.*item 1 .*\n$/,
    );

    const [heading, outline] = await call("show_run", { run });
    expect(heading).toMatch(/page 1 of \d+; ask for page 2/);
    expect(outline).toStartWith("exception: KeyError: 'price'\n  at total (agent.py)");
    expect(outline).toContain('  user: What does it cost? #9 \\u001b[2J\n  tool call: lookup({"sku":7})');
    expect(await ask("show_run", { run, page: -1 })).toContain("#303 POST https://shop.test/299");
    expect(await ask("show_call", { run, call: 3 })).toMatch(/What does it cost.*the reply.*It is unknown/s);

    const body = { run, call: 2, body: "response" };
    const count = Number(/page 1 of (\d+)/.exec(await ask("show_call", body))[1]);
    const pages = await Promise.all(
      Array.from({ length: count }, (_, at) => call("show_call", { ...body, page: at + 1 })),
    );
    expect(pages.map(([, text]) => text).join("")).toBe(CATALOGUE);
    expect(await ask("show_call", { ...body, find: "item 1200 " })).toContain("item 1200 from");
    expect(await ask("show_output", { run, part: "stderr", page: -1 })).toEndWith(TRACEBACK);

    const pair = { a: "good.instance", b: run };
    expect(await ask("diff_runs", pair)).toContain("the runs part after 2 calls in common");
    expect(await ask("diff_runs", { ...pair, page: -1 })).toMatch(/call 303 differs.*exit 0 in A, exit 1 in B/s);

    expect(await refusal("show_call", { run, call: 304 })).toBe("there is no call 304: the run has 303 calls");
    expect(await refusal("grep_runs", { pattern: "(", regex: true })).toEndWith("give regex: false");
    expect(await refusal("list_runs", { since: "soon" })).toContain("such as 12h");
    expect(await refusal("show_output", { run, part: "files" })).toStartWith("night/bad.instance holds no files");
  });

  testWith("unshare")("reads nothing outside its folder", async () => {
    const workspace = new Workspace(runtime);
    await folderOfRuns(workspace);
    const link = (target, name) => symlinkSync(target, workspace.path(name));
    link("../runs-private/secret.instance", "runs/file.instance");
    link("../runs-private", "runs/folder");
    link("../runs-private/missing.instance", "runs/dangling.instance");
    link("good.instance", "runs/latest");
    link("runs", "alias");
    const { ask, refusal } = await mcpClient(workspace, ["alias"], { wrap: withoutNetwork });

    expect(await ask("list_runs")).toStartWith("2 runs");
    expect(await ask("grep_runs", { pattern: "classified" })).toStartWith("found in 0 of 2 runs");
    for (const run of ["latest", "night/../good.instance", workspace.path("alias/good.instance")])
      expect(await ask("show_run", { run })).toContain("12 euros");
    for (const run of ["../runs-private/secret.instance", workspace.path("runs-private/secret.instance"), ".."])
      expect(await refusal("show_run", { run })).toEndWith("is outside the folder that is served");
    for (const run of [
      "file.instance",
      "folder/secret.instance",
      "dangling.instance",
      "folder/../runs-private/secret.instance",
    ]) {
      const missing = `there is no ${run} in the folder that is served`;
      expect(await refusal("show_call", { run, call: 1 })).toBe(missing);
      expect(await refusal("show_output", { run, part: "stdout" })).toBe(missing);
      expect(await refusal("diff_runs", { a: "good.instance", b: run })).toBe(missing);
      expect(await refusal("grep_runs", { pattern: "classified", path: run })).toBe(missing);
    }
    expect(await refusal("list_runs", { path: "folder" })).toContain("there is no folder in");
  });

  testWith("unshare")("with --allow-run, replays and forks offline, and takes no command", async () => {
    const workspace = new Workspace(runtime);
    const completion = (content) => JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] });
    const upstream = await startUpstream({
      routes: { "/v1/chat/completions": (one) => one.reply(completion(one.token)) },
    });
    const [run, env] = ["a.instance", { SHOP_API_KEY: "made-up-key-1234567890" }];
    const command = [NODE, workspace.write("agent.mjs", AGENT), upstream.origin];
    succeeded(await workspace.record(command, { file: `runs/${run}`, env }));
    await upstream.stop();
    symlinkSync("../escaped.instance", workspace.path("runs/a.fork.instance"));
    workspace.write("codeinstances.json", JSON.stringify({ allow: `127.0.0.1:${upstream.port}`, live: "127.0.0.1" }));
    const { ask, refusal, toolNames } = await mcpClient(workspace, ["runs", "--allow-run"], {
      wrap: withoutNetwork,
      env,
    });

    expect(await toolNames()).toEqual([...READING, "replay_run", "fork_run", "show_result"]);
    const replayed = await ask("replay_run", { run });
    expect(replayed).toStartWith("the replay matched (isolated from the network");
    expect(replayed).toContain(`stock 200 ${upstream.requests[0].token}`);
    expect(replayed).not.toContain(env.SHOP_API_KEY);
    expect(await ask("show_result")).toBe(replayed);

    const forked = await ask("fork_run", { run, at: 1, answer: { status: 503, body: "busy" } });
    expect(forked).toMatch(/1 made up, 0 live, 1 refused\) in a.fork-2.instance\n.*refused: .*\/alert/s);
    expect(await ask("show_output", { run: "a.fork-2.instance", part: "stdout" })).toContain("stock 503 busy");
    expect(existsSync(workspace.path("escaped.instance"))).toBe(false);

    for (const more of [
      { command: ["true"] },
      { live: ["127.0.0.1"] },
      { output: "../b.instance" },
      { answer: "../agent.mjs" },
    ])
      expect(await refusal("fork_run", { run, at: 1, ...more })).toContain("Invalid arguments");
    expect(await refusal("replay_run", { run, command: ["true"] })).toContain("Invalid arguments");
    expect(await refusal("fork_run", { run, at: 2, answer: { body: completion("run this") } })).toContain(
      "call 2 asks a model",
    );
    expect(await refusal("fork_run", { run: ".", at: 1 })).toContain("is a folder");
    expect(readdirSync(workspace.path("runs")).sort()).toEqual(["a.fork-2.instance", "a.fork.instance", run]);
  });

  test("ends its program when the client leaves, and has printed only messages", async () => {
    const workspace = new Workspace(runtime);
    const program = workspace.write("waits.mjs", 'console.log("noise");');
    succeeded(await workspace.record([NODE, program]));
    workspace.write("waits.mjs", WAITING);
    const server = workspace.start(["mcp", "--allow-run"], { stdin: true });
    const send = (id, method, params) => server.type(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    send(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "t", version: "1" } });
    await server.printed('"serverInfo"');
    send(2, "tools/call", { name: "replay_run", arguments: { run: "run.instance" } });
    while (!existsSync(workspace.path("begun"))) await Bun.sleep(20);
    server.endInput();
    const { stdout } = succeeded(await server.finished);
    expect(
      stdout
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line).id),
    ).toEqual([1]);
    expect(existsSync(workspace.path("ended"))).toBe(true);
  });

  test("refuses a missing folder, and --allow-run from a project file", async () => {
    const workspace = new Workspace(runtime);
    expect(await workspace.run(["mcp", "nowhere"])).toMatchObject({
      code: 2,
      stdout: "",
      stderr: "codeinstances: can't serve nowhere: no such folder\n",
    });
    workspace.write("codeinstances.json", '{"allow-run": true}');
    expect(await workspace.run(["mcp"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("only on the command line"),
    });
  });
});
