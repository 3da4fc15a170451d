import { expect, test } from "bun:test";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

async function agent({ call }, origin) {
  await call(`${origin}/start`);
  const messages = [{ content: process.argv[2] }];
  for (let turn = 0; turn < 2; turn++) {
    const { status, body } = await call(`${origin}/chat`, { body: JSON.stringify({ messages }) });
    if (status !== 200) process.exitCode = 3;
    messages.push({ content: body });
  }
}

describeRuntimes("the divergence report", (runtime) => {
  const run = lazily(async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream();
    const program = workspace.program(agent, upstream.origin);
    succeeded(await workspace.record([...program, "It's 2026-01-05. Be kind."]));
    await upstream.stop();
    return { workspace, program, url: `${upstream.origin}/chat` };
  });

  test("says where, what changed, what followed and what to run", async () => {
    const { workspace, program, url } = await run();
    const { code, stderr } = await workspace.replay([...program, "It's 2026-01-05. Be terse."]);
    expect(code).toBe(1);
    expect(stderr).toBe(`codeinstances: diverged: 1 of 3 calls followed, then
  POST ${url} isn't in the recording
  the nearest is call 2; [-recorded-] {+now+}:
    messages[0].content
      It's 2026-01-05. Be [-kind-]{+terse+}.
  after that:
    1 more request isn't in the recording
    2 recorded calls were never made
      calls 2-3: POST ${url}
    exit status differs: exit 3, recorded exit 0
  to go live from there:
    codeinstances fork run.instance --at 2 -- ${program.join(" ")} 'It'\\''s 2026-01-05. Be terse.'
`);
  });

  test("has the same facts as JSON, and the command that it suggests for a date works in a shell", async () => {
    const { workspace, program, url } = await run();
    const { divergences, next } = await workspace.report([...program, "It's 2026-01-06. Be kind."]);
    expect(divergences[0]).toMatchObject({
      followed: 1,
      nearest: { seq: 2 },
      changes: [{ path: "messages[0].content" }],
      message: `POST ${url} isn't in the recording: it differs from call 2 at messages[0].content`,
    });
    const wrap = (cli) => ["sh", "-c", next[0].command.replace("codeinstances", '"$@"'), "sh", ...cli];
    expect(JSON.parse(succeeded(await workspace.run([], { wrap })).stdout).matched).toBe(true);
  });
});
