import { expect } from "bun:test";
import type { Variables } from "../support/environment.ts";
import { mcpClient } from "../support/mcp-client.ts";
import { toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, succeeded, type Workspace } from "../support/workspace.ts";

/** Only the shim can give it the same clock and random value twice. */
const AGENT = `import random, sys, time, urllib.request
question = f"{time.time_ns()} {random.random()}"
print(question, urllib.request.urlopen(sys.argv[1], question.encode()).read().decode())
`;

export async function pythonAgent(workspace: Workspace) {
  const upstream = await startUpstream({ secure: true });
  const url = `https://localhost:${upstream.port}/ask`;
  return { upstream, command: [toolchain("python3"), workspace.write("agent.py", AGENT), url] };
}

/** Records the agent, replays it with its upstream stopped, writes the viewer's page and serves the run. Returns `show --json`. */
export async function expectWholeProduct(workspace: Workspace, env: Variables = {}) {
  const { upstream, command } = await pythonAgent(workspace);
  const recorded = succeeded(await workspace.record(command, { env }));
  await upstream.stop();
  const [{ body, token }] = upstream.requests;
  expect(recorded.stdout).toBe(`${body} ${token}\n`);

  const replayed = succeeded(await workspace.replay([], { env }));
  expect(replayed.stdout).toBe(recorded.stdout);
  expect(replayed.stderr).toContain("matched");

  succeeded(await workspace.run(["view", FILE, "-o", "run.html"], { env }));
  expect(workspace.read("run.html").toString()).toMatch(/<style.*<script.*/s);
  expect(workspace.read("run.html").toString()).toContain("agent.py");

  const { client, ask } = await mcpClient(workspace, [], { env });
  expect(await ask("show_call", { run: FILE, call: 1, body: "response" })).toEndWith(token);
  await client.close();
  return JSON.parse(succeeded(await workspace.run(["show", "--json", FILE], { env })).stdout);
}
