import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";

const LISTEN = 'await new Promise((done) => server.listen(0, "127.0.0.1", done));';

function program(workspace: Workspace, ...lines: string[]) {
  const head = 'import http from "node:http"; const server = http.createServer((_, response) => response.end());';
  const tail = 'console.log("ready"); setInterval(() => {}, 1000);';
  return [NODE, workspace.write("server.mjs", [head, ...lines, tail].join("\n"))];
}

async function stop(workspace: Workspace, command: string[], before?: Promise<unknown>, flags: string[] = []) {
  const running = workspace.startRecording(command, { flags });
  await running.printed("ready");
  await before;
  running.kill("SIGTERM");
  return running.finished;
}

async function listed(workspace: Workspace) {
  const { ending, failed } = JSON.parse(succeeded(await workspace.run(["ls", "--json", FILE])).stdout).runs[0];
  return { ending, failed };
}

const STOPPED = { ending: "stopped", failed: false };
const HUNG = { ending: "signal SIGTERM", failed: true };

describeRuntimes("a program that gets SIGTERM", (runtime) => {
  test("hasn't failed if it is a server, in any command that judges runs", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
    const command = program(workspace, `await (await fetch("${upstream.origin}/config")).text();`, LISTEN);
    expect(await stop(workspace, command)).toMatchObject({ signal: "SIGTERM" });
    await upstream.stop();
    expect(await listed(workspace)).toEqual(STOPPED);
    expect(JSON.parse((await workspace.run(["group", "--json", FILE])).stdout).groups).toEqual([]);
    expect((await workspace.run(["show", FILE])).stdout).toContain("server stopped, signal SIGTERM");
    succeeded(await workspace.run(["export", FILE, "--format", "otlp", "-o", "spans.json"]));
    expect(workspace.read("spans.json").toString()).not.toContain("error.type");
    for (const [wanted, expected] of [
      ["auto", "match"],
      ["pass", "pass"],
    ]) {
      const { tests } = JSON.parse((await workspace.run(["test", "--json", "--expect", wanted, FILE])).stdout);
      expect(tests).toMatchObject([{ expected, status: "passed" }]);
    }
  });

  test.each([
    ["listens on a Unix socket", 'await new Promise((done) => server.listen("app.sock", done));', STOPPED],
    ["exits with 143", `${LISTEN} process.on("SIGTERM", () => process.exit(143));`, STOPPED],
    [
      "crashes as it stops",
      `${LISTEN} process.on("SIGTERM", () => process.exit(1));`,
      { ending: "exit 1", failed: true },
    ],
    ["listens on nothing", "", HUNG],
    ["listens only for itself", `${LISTEN} await fetch("http://127.0.0.1:" + server.address().port);`, HUNG],
  ])("and %s", async (_, line, outcome) => {
    const workspace = new Workspace(runtime);
    await stop(workspace, program(workspace, line));
    expect(await listed(workspace)).toEqual(outcome);
  });

  test.each([
    ["a call with no answer", "GET", false, HUNG],
    ["an answer that has stalled", "POST", true, HUNG],
    ["a feed of events", "GET", true, STOPPED],
  ])("as a server with %s", async (_, method, begins, outcome) => {
    const asked = Promise.withResolvers<void>();
    const upstream = await startUpstream({
      routes: { "*": async (request) => asked.resolve(begins ? request.startStream() : undefined) },
    });
    const workspace = new Workspace(runtime);
    const call = `globalThis.kept = ${begins ? "await " : ""}fetch("${upstream.origin}/", { method: "${method}" });`;
    await stop(workspace, program(workspace, LISTEN, call), asked.promise);
    expect(await listed(workspace)).toEqual(outcome);
  });

  test.each([
    ["an idle MCP server", true, STOPPED],
    ["a command that hangs", false, HUNG],
  ])("as a server with %s among its kept commands", async (_, isServer, outcome) => {
    const workspace = new Workspace(runtime);
    const reply = isServer ? `read line; echo '{"jsonrpc":"2.0","id":1,"result":{}}'` : "";
    chmodSync(workspace.write("tool", `#!/bin/sh\n${reply}\ntouch started; exec sleep 30\n`), 0o755);
    const command = program(
      workspace,
      LISTEN,
      'const tool = (await import("node:child_process")).spawn("./tool");',
      isServer
        ? `tool.stdin.write('{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}\\n');
           await new Promise((done) => tool.stdout.once("data", done));`
        : 'while (!(await import("node:fs")).existsSync("started")) await new Promise((done) => setTimeout(done, 20));',
    );
    await stop(workspace, command, undefined, ["--tool", "tool"]);
    expect(await listed(workspace)).toEqual(outcome);
  });

  test("has failed if it is a server that --timeout ended", async () => {
    const workspace = new Workspace(runtime);
    await workspace.record(program(workspace, LISTEN), { flags: ["--timeout", "1500ms"] });
    expect(await listed(workspace)).toEqual({ ending: "timed out", failed: true });
  });

  test("is a stopped server too if the signal passed the recorder by, and is sent it on replay", async () => {
    const workspace = new Workspace(runtime);
    // The recorder looks after 1 s and 3 s.
    const killer = 'if (process.env.KILL) setTimeout(() => process.kill(process.pid, "SIGTERM"), 3200);';
    await workspace.record(program(workspace, LISTEN, killer), { env: { KILL: "1" } });
    expect(await listed(workspace)).toEqual(STOPPED);
    succeeded(await workspace.replay());
  });
});
