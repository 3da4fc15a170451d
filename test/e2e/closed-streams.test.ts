import { expect, test } from "bun:test";
import { sse } from "../llm/calls.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";

const EVENTS = sse(
  { choices: [{ index: 0, delta: { content: "a" } }] },
  { choices: [{ index: 0, delta: {}, finish_reason: "stop" }] },
  "[DONE]",
);

/** The server never ends its stream, so the program is always the one that closes it. */
const streaming = (events: string[]) => async (request) => {
  await request.readBody();
  await request.startStream();
  await request.sendChunk(events.join(""));
};

async function readAndLeave(_, origin: string) {
  for (const path of ["/whole", "/early"]) {
    const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: path }], stream: true });
    let text = "";
    for await (const chunk of (await fetch(origin + path, { method: "POST", body })).body) {
      text += Buffer.from(chunk);
      if (text.endsWith(path === "/whole" ? "[DONE]\n\n" : "\n\n")) break;
    }
  }
}

describeRuntimes("a stream that the program closes", (runtime) => {
  test("is a failure, in every reader, only if its last event hadn't come", async () => {
    const workspace = new Workspace(runtime);
    const routes = { "/whole": streaming(EVENTS), "/early": streaming(EVENTS.slice(0, 1)) };
    const { origin } = await startUpstream({ routes });
    succeeded(await workspace.record(workspace.program(readAndLeave, origin)));
    const printed = async (...args) => succeeded(await workspace.run(args)).stdout;

    const { calls, odd_spots } = await workspace.show();
    expect(calls.map(({ error }) => [error.side, error.ordinary])).toEqual([
      ["request", true],
      ["request", undefined],
    ]);
    expect(odd_spots).toMatchObject([{ kind: "failed", calls: [2] }]);
    expect(JSON.parse(await printed("ls", "--json")).runs[0].odd_spots).toBe(1);
    expect((await printed("report", FILE)).match(/^#\d.*gave up/gm)).toEqual([expect.stringMatching(/^#2 /)]);
    await printed("view", FILE, "-o", "run.html");
    expect(
      workspace
        .read("run.html")
        .toString()
        .match(/"trouble":/g),
    ).toHaveLength(1);
  });
});
