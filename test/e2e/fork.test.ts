import { expect, test } from "bun:test";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";

const FORK = "run.fork.instance";

/** Asks the model, then a tool, then the model again. It tries a call a second time if that fails. */
function agent(workspace, { model, tool }, prompts = ["plan", "sum up"]) {
  const steps = [
    [model.origin, prompts[0]],
    [tool.origin, "look up"],
    [model.origin, prompts[1]],
  ];
  return workspace.program(async ({ say, readText }, calls) => {
    const task = await readText(process.stdin);
    const id = crypto.randomUUID();
    for (const [url, prompt] of calls) {
      const post = () =>
        fetch(url, { method: "POST", body: `${prompt} ${task} ${id}` }).then(
          async (response) => [response.status, await response.text()],
          () => [0, "broken"],
        );
      const [status, text] = await post();
      say([status, text]);
      if (status === 0 || status >= 500) say(await post());
    }
  }, steps);
}

describeRuntimes("fork", (runtime) => {
  async function recordAgent() {
    const workspace = new Workspace(runtime);
    const servers = { model: await startUpstream({ secure: true }), tool: await startUpstream() };
    const recorded = said(succeeded(await workspace.record(agent(workspace, servers), { stdin: "task" })));
    const fork = (flags, prompts?) =>
      workspace.run([
        "fork",
        FILE,
        "--upstream-ca",
        "upstream.pem",
        ...flags,
        "--",
        ...agent(workspace, servers, prompts),
      ]);
    const sources = async () => (await workspace.show(FORK)).calls.map(({ source }) => source);
    const served = () => [servers.model.requests.length, servers.tool.requests.length];
    return { workspace, servers, recorded, fork, sources, served };
  }

  test("--at replays the calls before it, goes live, and keeps a run that replays by itself", async () => {
    const { workspace, servers, recorded, fork, served } = await recordAgent();
    const forked = succeeded(await fork(["--at", "3"], ["plan", "sum up briefly"]));
    expect(said(forked)).toEqual([recorded[0], recorded[1], [200, servers.model.requests[2].token]]);
    expect(served()).toEqual([3, 1]);
    expect(forked.stderr).toContain(`kept 3 calls (2 replayed, 1 live) in ${FORK}`);
    const shown = await workspace.show(FORK);
    expect(shown).toMatchObject({
      complete: true,
      stdin: "task",
      fork: { parent: (await workspace.show()).id, at: 3 },
    });
    expect(shown.calls.map(({ source, from_seq }) => [source, from_seq])).toEqual([
      ["recording", 1],
      ["recording", 2],
      ["live", undefined],
    ]);
    await Promise.all([servers.model.stop(), servers.tool.stop()]);
    expect(succeeded(await workspace.replay([], { file: FORK })).stdout).toBe(forked.stdout);
  });

  test("a change before the fork point is refused, and --at divergence goes live there", async () => {
    const { fork, sources, served } = await recordAgent();
    const early = await fork(["--at", "3"], ["think", "sum up"]);
    expect([early.code, served()]).toEqual([1, [2, 1]]);
    expect(early.stderr).toContain("never came to call 3; --at divergence");
    succeeded(await fork(["--at", "divergence"], ["plan", "shorten"]));
    expect([await sources(), served()]).toEqual([
      ["recording", "recording", "live"],
      [3, 1],
    ]);
  });

  test("--live runs one host fresh, and the recording answers the other", async () => {
    const { servers, recorded, fork, sources, served } = await recordAgent();
    const answers = said(succeeded(await fork(["--live", `127.0.0.1:${servers.model.port}`], ["think", "sum up"])));
    expect([await sources(), served(), answers[1]]).toEqual([["live", "recording", "live"], [4, 1], recorded[1]]);
  });

  test("an ignored host neither goes live nor is kept", async () => {
    const { servers, fork, sources, served } = await recordAgent();
    succeeded(await fork(["--at", "1", "--ignore-host", `127.0.0.1:${servers.tool.port}`]));
    expect([await sources(), served()]).toEqual([
      ["live", "live"],
      [4, 1],
    ]);
  });

  test("--answer makes up one answer, and --offline sends nothing", async () => {
    const { workspace, recorded, fork, sources, served } = await recordAgent();
    workspace.write("busy.json", '\ufeff{\r\n  "Status": 503, // for a moment\r\n  "body": "busy",\r\n}');
    const busy = said(succeeded(await fork(["--at", "2", "--answer", "busy.json", "--offline"])));
    expect(busy).toEqual([recorded[0], [503, "busy"], recorded[1], recorded[2]]);
    expect([await sources(), served()]).toEqual([
      ["recording", "given", "recording", "recording"],
      [2, 1],
    ]);
    const changed = await fork(["--at", "2", "--offline"], ["plan", "other"]);
    expect([changed.code, await sources(), served()]).toEqual([1, ["recording", "recording", "refused"], [2, 1]]);
  });

  test("a made-up error breaks the connection, and the calls after it are live", async () => {
    const { workspace, fork, sources, served } = await recordAgent();
    workspace.write("error.json", '{"error": "gone"}');
    expect(said(succeeded(await fork(["--at", "3", "--answer", "error.json"])))[2]).toEqual([0, "broken"]);
    expect([await sources(), served()]).toEqual([
      ["recording", "recording", "given", "live"],
      [3, 1],
    ]);
  });

  test("a placeholder is never sent in place of a credential", async () => {
    const workspace = new Workspace(runtime);
    const login = (request) =>
      request.reply(JSON.stringify({ access_token: request.token }), ["Content-Type: application/json"]);
    const upstream = await startUpstream({ routes: { "/login": login } });
    const program = workspace.program(async (_, origin) => {
      const { access_token } = await (await fetch(`${origin}/login`)).json();
      await fetch(`${origin}/by-token`, { headers: { authorization: `Bearer ${access_token}` } });
      await fetch(`${origin}/by-key`, { headers: { "x-api-key": process.env.TOOL_API_KEY } });
    }, upstream.origin);
    succeeded(await workspace.record(program, { env: { TOOL_API_KEY: "sk-first-0123456789" } }));
    const without = await workspace.run(["fork", FILE, "--at", "2"]);
    expect([without.code, upstream.requests.length]).toEqual([1, 3]);
    expect(without.stderr).toContain("/by-token was not sent: its authorization header holds a placeholder");
    expect(without.stderr).toContain("/by-key was not sent: it needs TOOL_API_KEY, which isn't set");
    succeeded(await workspace.run(["fork", FILE, "--at", "3"], { env: { TOOL_API_KEY: "sk-second-0123456789" } }));
    expect(upstream.requests.at(-1).head).toContain("sk-second-0123456789");
    expect(JSON.stringify(await workspace.show(FORK))).not.toContain("sk-second");
  });

  test("a fork point that the run doesn't have is a usage error", async () => {
    const { fork } = await recordAgent();
    expect(await fork(["--at", "9"])).toMatchObject({
      code: 2,
      stderr: "codeinstances: can't fork at call 9: the recording has 3 calls\n",
    });
  });
});
