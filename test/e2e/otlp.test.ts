import { expect, test } from "bun:test";
import { entry, har, pairs } from "../format/har/fixtures.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";

const START = Date.parse("2026-03-04T05:06:07Z");
const TURNS = 12;

function jsonCall(second, url, sent, received) {
  const headers = pairs({ "content-type": "application/json" });
  return entry({
    startedDateTime: new Date(START + second * 1000).toISOString(),
    time: 250,
    request: { method: "POST", url, headers, postData: { text: JSON.stringify(sent) } },
    response: { headers, content: { text: JSON.stringify(received) } },
  });
}

/** Each turn asks for a tool. The first runs over MCP, and the last never runs. */
function agentRun() {
  const messages = [
    { role: "system", content: "Be brief." },
    { role: "user", content: "Find the order." },
  ];
  const turns = Array.from({ length: TURNS }, (_, turn) => {
    const call = { id: `c${turn}`, type: "function", function: { name: "search", arguments: `{"page":${turn}}` } };
    const message = { role: "assistant", content: null, tool_calls: [call] };
    const choices = [{ index: 0, message, finish_reason: "tool_calls" }];
    const usage = { prompt_tokens: 100 + turn, completion_tokens: 7 };
    const reply = { id: `r${turn}`, object: "chat.completion", model: "m-1", choices, usage };
    const made = jsonCall(turn, "https://api.test/v1/chat/completions", { model: "m-1", messages }, reply);
    messages.push(message, { role: "tool", tool_call_id: call.id, content: `result ${turn}.` });
    return made;
  });
  const asked = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "search", arguments: { page: 0 } } };
  const result = { jsonrpc: "2.0", id: 1, result: { content: [{ type: "text", text: "result 0." }] } };
  const failed = entry({ startedDateTime: new Date(START + 60_000).toISOString(), response: { status: 503 } });
  return har(...turns, jsonCall(0.5, "https://tools.test/mcp", asked, result), failed);
}

describeRuntimes("export as OTLP", (runtime) => {
  test("gives one trace of model, tool and HTTP spans, the same every time", async () => {
    const workspace = new Workspace(runtime);
    succeeded(await workspace.run(["import", workspace.write("a.har", agentRun()), "-o", FILE]));
    const exported = async () => succeeded(await workspace.run(["export", FILE, "--format", "otlp"])).stdout;
    const text = await exported();
    expect(await exported()).toBe(text);
    const [root, ...spans] = JSON.parse(text).resourceSpans[0].scopeSpans[0].spans;
    const attributes = (span) => Object.fromEntries(span.attributes.map(({ key, value }) => [key, value]));
    const named = (wanted) => spans.filter(({ name }) => name === wanted);

    expect(`${root.traceId} ${root.spanId}`).toMatch(/^[0-9a-f]{32} [0-9a-f]{16}$/);
    expect(root).toMatchObject({ startTimeUnixNano: `${START}000000`, endTimeUnixNano: `${START + 60_000}000000` });
    expect(attributes(root)["gen_ai.provider.name"]).toEqual({ stringValue: "openai" });
    expect(root.status).toEqual({});
    for (const span of spans) expect(span).toMatchObject({ traceId: root.traceId, parentSpanId: root.spanId });
    expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(2 * TURNS + 1);
    expect(attributes(named("chat m-1")[1])).toMatchObject({
      "gen_ai.provider.name": { stringValue: "openai" },
      "gen_ai.usage.input_tokens": { intValue: "101" },
      "gen_ai.input.messages": {
        stringValue: '[{"role":"tool","parts":[{"type":"tool_call_response","id":"c0","response":"result 0."}]}]',
      },
      "gen_ai.output.messages": { stringValue: expect.stringContaining('"name":"search","arguments":{"page":1}') },
    });
    const tools = [...named("tools/call search"), ...named("execute_tool search")];
    expect(tools.map(({ kind }) => kind)).toEqual([3, ...Array(TURNS - 1).fill(1)]);
    expect(attributes(tools[0])["mcp.method.name"]).toEqual({ stringValue: "tools/call" });
    expect(attributes(tools[0])["gen_ai.tool.call.id"]).toEqual({ stringValue: "c0" });
    expect(tools[1].startTimeUnixNano).toBe(`${START + 1250}000000`);
    expect(tools[1].endTimeUnixNano).toBe(`${START + 2000}000000`);
    expect(attributes(tools[1])["gen_ai.tool.call.result"]).toEqual({ stringValue: "result 1." });
    expect(named("GET")).toMatchObject([{ status: { code: 2 } }]);
    for (const once of ["Be brief.", "Find the order."]) expect(text.split(once)).toHaveLength(2);
  });
});
