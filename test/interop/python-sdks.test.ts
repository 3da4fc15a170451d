import { expect } from "bun:test";
import { join } from "node:path";
import { TEST_HOST } from "../support/authority.ts";
import { lazily } from "../support/lazily.ts";
import { startModel } from "../support/model-api.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { said, Workspace } from "../support/workspace.ts";

const test = testWith("python");
const agent = (...args: string[]) => [toolchain("python"), join(import.meta.dirname, "programs/sdk_agent.py"), ...args];

describeRuntimes("Python's openai and anthropic", (runtime) => {
  const run = lazily(async () => {
    const workspace = new Workspace(runtime);
    const model = await startModel();
    const flags = ["--resolve", `${TEST_HOST}=127.0.0.1:${model.port}`];
    const origin = `https://${TEST_HOST}`;
    return {
      workspace,
      model,
      origin,
      ...(await workspace.roundTrip(agent("Where is my order?", origin), [model], { flags })),
    };
  });

  test("a tool-calling agent replays, whole and streamed", async () => {
    const { model, replayed } = await run();
    expect(said(replayed)).toEqual(Array(4).fill(expect.stringMatching(/^I checked: order-\w+ has shipped/)));
    expect(new Set(said(replayed)).size).toBe(4);
    expect(model.requests.map(({ url, body }) => [url, body.stream ?? false])).toEqual(
      ["/v1/chat/completions", "/v1/messages"].flatMap((url) =>
        [false, false, true, true].map((streamed) => [url, streamed]),
      ),
    );
  });

  test("the file has every call and no key", async () => {
    const { workspace, model } = await run();
    const { calls } = await workspace.show();
    expect(calls.map(({ request }) => JSON.parse(request.body))).toEqual(model.requests.map(({ body }) => body));
    expect(model.requests[0].headers.authorization).toBe("Bearer stand-in-key");
    expect(JSON.stringify(calls)).not.toContain("stand-in-key");
  });

  test("a changed prompt fails once, with our message in the exception", async () => {
    const { workspace, origin } = await run();
    const { code, kinds, stderr } = await workspace.report(agent("Cancel my order.", origin));
    expect(code).toBe(1);
    expect(stderr.match(/^"BadRequestError: .*isn\\*'t in the recording/gm)).toHaveLength(4);
    expect(kinds.filter((kind) => kind === "unknown-request")).toHaveLength(4);
  });
});
