import { expect, test } from "bun:test";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

async function agent({ call, say }, origin) {
  const word = process.argv[2];
  await call(`${origin}/ask`, { body: JSON.stringify({ prompt: `Be ${word}.` }) });
  if (word === "terse") await call(`${origin}/log`);
  await call(`${origin}/end`);
  say(word);
  process.exitCode = word === "terse" ? 3 : 0;
}

describeRuntimes("diff", (runtime) => {
  test("shows where two runs part, and exits 0 only if they are the same", async () => {
    const workspace = new Workspace(runtime);
    const { origin } = await startUpstream({
      routes: { "*": (request) => request.reply(JSON.stringify({ id: request.token }), [`X-Id: ${request.token}`]) },
    });
    const program = workspace.program(agent, origin);
    const runs = Object.entries({ a: "kind", b: "kind", c: "terse" });
    await Promise.all(runs.map(([file, word]) => workspace.record([...program, word], { file })));

    expect(succeeded(await workspace.run(["diff", "a", "b", "--ignore", "id"])).stdout).toStartWith(
      "the same: 2 calls\n",
    );
    const json = await workspace.run(["diff", "a", "b", "--json"]);
    expect(json.code).toBe(1);
    expect(JSON.parse(json.stdout).calls[0]).toMatchObject({ request: [], answer: [{ path: "id", ignore: "id" }] });

    const { code, stdout } = await workspace.run(["diff", "a", "c", "--ignore", "id"]);
    expect(code).toBe(1);
    expect(stdout.replace(/^time: .* in A, .* in B.*/m, "time")).toBe(`the runs part at the first call; [-A-] {+B+}:
  call 1 differs in its request: POST ${origin}/ask
    request:
      prompt
        Be [-kind-]{+terse+}.
after that:
  call 2 is only in B: GET ${origin}/log
stdout differs at line 1
  A: "\\"kind\\""
  B: "\\"terse\\""
the ending differs: exit 0 in A, exit 3 in B
time
note: the commands differ
`);
    expect(await workspace.run(["diff", "a", "gone"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("gone"),
    });
  });
});
