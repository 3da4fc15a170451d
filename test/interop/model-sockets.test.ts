import { expect, test } from "bun:test";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { functionCall, message, response } from "../llm/runs.ts";
import { TEST_HOST, testAuthority } from "../support/authority.ts";
import { cleanUpLater } from "../support/cleanup.ts";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";

/** On each socket it first calls a tool, and then says a new word. */
function startOpenAi() {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: testAuthority.identity,
    fetch(request, self) {
      if (self.upgrade(request, { data: { isRealtime: request.url.includes("/realtime"), replies: 0 } })) return;
      const queued = response("later", [], { status: "queued", usage: null });
      return Response.json(request.method === "POST" ? queued : response("later", [message(randomUUID())]));
    },
    websocket: {
      open(socket) {
        if (socket.data.isRealtime) socket.send(JSON.stringify({ type: "session.created", session: {} }));
      },
      message(socket, text) {
        if (JSON.parse(text).type !== "response.create") return;
        const { isRealtime } = socket.data;
        const item =
          socket.data.replies++ > 0 ? message(randomUUID()) : functionCall(randomUUID(), `look_${isRealtime}`);
        const type = isRealtime ? "response.done" : "response.completed";
        socket.send(JSON.stringify({ type, response: response(randomUUID(), [item]) }));
      },
    },
  });
  cleanUpLater(() => server.stop(true));
  return server.port;
}

describeRuntimes("turns on a WebSocket and in the background", (runtime) => {
  test("agree with OpenAI's SDK in show, ls, grep and OTLP", async () => {
    const workspace = new Workspace(runtime);
    const agent = [NODE, join(import.meta.dirname, "programs/javascript/model-sockets.mjs"), `https://${TEST_HOST}/v1`];
    const flags = ["--resolve", `${TEST_HOST}=127.0.0.1:${startOpenAi()}`];
    const words = said(succeeded(await workspace.record(agent, { flags })));
    const output = async (...args: string[]) => succeeded(await workspace.run(args)).stdout;

    const { calls, totals, odd_spots } = await workspace.show();
    const turns = calls.flatMap(({ llm, later_llm = [] }) => (llm ? [llm, ...later_llm] : []));
    expect(turns.map(({ api, conversation, text }) => [api, conversation, text])).toEqual([
      ["responses", 1, ""],
      ["responses", 1, words[0]],
      ["realtime", 2, ""],
      ["realtime", 2, words[1]],
      ["responses", 3, words[2]],
    ]);
    expect([odd_spots, calls[3].answers_seq]).toEqual([[], 3]);
    const cost = expect.closeTo(3 * (0.002 * 1.25 + 0.0001 * 10) + 2 * (0.002 * 4 + 0.0001 * 16), 8);
    expect(totals).toMatchObject({ turns: 5, tool_calls: 2, estimated_cost_usd: cost });
    const { runs } = JSON.parse(await output("ls", "--json", FILE));
    expect(runs).toMatchObject([{ input_tokens: 10_000, estimated_cost_usd: cost }]);

    const secondTurn = new RegExp(`turn 2 of 2 .*?tool result shipped.*?assistant +${words[1]}`, "s");
    expect(await output("show", FILE)).toMatch(secondTurn);
    expect(await output("show", "--call", "2", FILE)).toMatch(secondTurn);
    expect(await output("grep", words[1], FILE)).toContain("assistant");
    const { spans } = JSON.parse(await output("export", "--format", "otlp", FILE)).resourceSpans[0].scopeSpans[0];
    expect(spans.filter(({ name }) => /^(?:chat|execute_tool) /.test(name))).toHaveLength(7);
    expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(spans.length);
  });
});
