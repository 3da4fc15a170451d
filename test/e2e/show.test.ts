import { expect, test } from "bun:test";
import { join } from "node:path";
import { output, START, write } from "../format/instances.ts";
import { lazily } from "../support/lazily.ts";
import { startModel } from "../support/model-api.ts";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { ROOT, testWith } from "../support/toolchains.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";
import { inTerminal } from "../support/wrappers.ts";

const QUESTION = "Where is my order?";

describeRuntimes("show", (runtime) => {
  const run = lazily(async () => {
    const [workspace, model] = [new Workspace(runtime), await startModel()];
    const agent = [NODE, join(ROOT, "examples/demo/agent.mjs"), `${QUESTION} \x1b[2J`];
    succeeded(await workspace.record(agent, { env: { MODEL_URL: model.origin } }));
    return { workspace, show: (flags = [], options = {}) => workspace.run(["show", FILE, ...flags], options) };
  });

  test("is a transcript in which each message stands once", async () => {
    const { stdout } = succeeded(await (await run()).show());
    expect(stdout.match(/^ +user +Where is my order\?/gm)).toHaveLength(1);
    expect(stdout).toMatch(/^totals +2 calls, 2 model turns, 1 tool call; \d+ tokens in/m);
    expect(stdout).toMatch(/#1 .* 200 .*tool call +\w+\(\{.*#2 .*tool result .*assistant/s);
    expect(stdout).not.toContain("\x1b");
  });

  test("--call has all that the model saw, and --body the bytes", async () => {
    const { workspace, show } = await run();
    expect(succeeded(await show(["--call", "2"])).stdout).toMatch(
      /may call.*with +\{.*Where is my order.*tool call.*tool result.*the reply/s,
    );
    const { calls } = await workspace.show();
    expect(succeeded(await show(["--call", "2", "--body", "request"])).stdout).toBe(calls[1].request.body);
    expect(await show(["--call", "3"])).toMatchObject({
      code: 2,
      stderr: "codeinstances: there is no call 3: the run has 2 calls\n",
    });
  });

  test("--json has each model call decoded", async () => {
    const [{ llm }] = (await (await run()).workspace.show()).calls;
    expect(llm).toMatchObject({
      provider: "openai",
      usage: { input_tokens: expect.any(Number), output_tokens: expect.any(Number) },
      tool_calls: [{ name: expect.any(String), arguments: expect.any(Object) }],
    });
  });

  test("the last output has no colour codes, though it was printed a letter at a time", async () => {
    const { workspace } = await run();
    const line = "word ".repeat(30).trim();
    const letters = [...`\x1b[32m${line}\x1b[0m\n`].map((letter) => output(Buffer.from(letter)));
    workspace.write("printed.instance", await write([START, ...letters]));
    expect(succeeded(await workspace.run(["show", "printed.instance"])).stdout).toEndWith(`stdout      ${line}\n`);
  });

  test("a closed pipe ends it quietly", async () => {
    const wrap = (command) => ["sh", "-c", '"$@" | true', "sh", ...command];
    expect((await (await run()).show(["--json"], { wrap })).stderr).toBe("");
  });

  testWith("script")("colour follows the terminal and NO_COLOR", async () => {
    const { show } = await run();
    const screen = async (NO_COLOR) => (await show([], { wrap: inTerminal, env: { NO_COLOR, TERM: "xterm" } })).stdout;
    expect(await screen("")).toContain("\x1b[1m#1");
    expect(await screen("1")).not.toContain("\x1b");
  });
});
