import { describe, expect, test } from "bun:test";
import { constants, gzipSync } from "node:zlib";
import { diffRuns } from "../../src/inspect/diff/diff.ts";
import { fingerprintFailure } from "../../src/inspect/failure/failure.ts";
import { shownRun } from "../../src/inspect/show/shown-run.ts";
import { unstyled } from "../../src/model/printable.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { pageRun } from "../../src/viewer/page-run.ts";
import { awsMessage, sse } from "../llm/calls.ts";
import { exited } from "./runs.ts";
import { MCP, oddSpots, rpc, rpcError, rpcResult, runWith, spansOf, toolText } from "./traffic.ts";

const shown = async (run, call?) => [...(await shownRun(run, call, codecs).lines())].map(unstyled).join("\n");
const errorTypes = async (run) => (await spansOf(run)).flatMap(({ attributes }) => attributes["error.type"] ?? []);

const messages = [{ role: "user", content: "Hi" }];
const chat = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
const gemini = (more = {}) => ({ candidates: [{ content: { role: "model", parts: [{ text: "a" }] }, ...more }] });
const anthropic = [
  { type: "message_start", message: { type: "message", role: "assistant", content: [] } },
  { type: "message_delta", delta: { stop_reason: "end_turn" } },
  { type: "message_stop" },
];
const wrapped = (event) => awsMessage("chunk", { bytes: Buffer.from(JSON.stringify(event)).toString("base64") });
const responses = (status) =>
  sse({ type: "response.created", response: {} }, { type: `response.${status}`, response: { status, output: [] } });
const contents = [{ role: "user", parts: [{ text: "Hi" }] }];

const STREAMS = {
  "Chat Completions": ["/v1/chat/completions", { messages }, sse(chat({ content: "a" }), chat({}, "stop"), "[DONE]")],
  Responses: ["/v1/responses", { model: "m", input: "Hi" }, responses("completed")],
  Anthropic: ["/v1/messages", { messages, max_tokens: 9 }, sse(...anthropic)],
  Gemini: ["/v1/models/m:streamGenerateContent", { contents }, sse(gemini(), gemini({ finishReason: "STOP" }))],
  "Gemini's array": [
    "/v1/models/m:streamGenerateContent",
    { contents },
    [`[${JSON.stringify(gemini())}`, `,${JSON.stringify(gemini({ finishReason: "STOP" }))}]`],
  ],
  Interactions: [
    "/v1beta/interactions",
    { model: "m", input: "Hi" },
    sse(
      { event_type: "interaction.created", interaction: { id: "i" } },
      { event_type: "interaction.completed", interaction: { id: "i", status: "completed" } },
    ),
  ],
  Converse: [
    "/model/m/converse-stream",
    { messages: [{ role: "user", content: [{ text: "Hi" }] }] },
    [awsMessage("messageStart", {}), awsMessage("messageStop", { stopReason: "end_turn" }), awsMessage("metadata", {})],
  ],
  InvokeModel: ["/model/m/invoke-with-response-stream", { messages, max_tokens: 9 }, anthropic.map(wrapped)],
  Ollama: [
    "/api/chat",
    { model: "m", messages },
    [false, true].map((done) => `${JSON.stringify({ model: "m", message: { content: "a" }, done })}\n`),
  ],
  MCP: ["/mcp", rpc(1, "tools/call", { name: "f" }), sse(rpc(1, "ping"), rpcResult(1, toolText("ok")))],
};

describe.each(Object.entries(STREAMS))("a stream of %s", (_, [path, sent, chunks]) => {
  const call = { url: `https://models.test${path}`, sent, chunks };

  test("that the program closes after its last event has ended well", async () => {
    const run = await runWith([{ ...call, left: "request" }]);
    expect(await shown(run)).not.toMatch(/gave up|odd spot/);
    expect(await shown(run, run.calls[0])).not.toContain("gave up");
    expect(await errorTypes(run)).toEqual([]);
    expect((await diffRuns(run, await runWith([call]), { codecs })).same).toBe(true);
    const { members } = await shownRun(run, run.calls[0], codecs).json();
    expect(members.error).toMatchObject({ side: "request", reason: "closed", ordinary: true });
  });

  test("that it closes one event earlier was given up", async () => {
    const early = { ...call, chunks: chunks.slice(0, -1) };
    const run = await runWith([{ ...early, left: "request" }]);
    expect(await shown(run)).toContain("200, the program gave up");
    expect(await errorTypes(run)).toEqual(["cancelled"]);
    expect((await diffRuns(run, await runWith([early]), { codecs })).same).toBe(false);
  });
});

test("a last event counts in a compressed stream that has no end", async () => {
  const [path, sent, chunks] = STREAMS["Chat Completions"];
  const packed = gzipSync(chunks.join(""), { finishFlush: constants.Z_SYNC_FLUSH });
  const answerHeaders = [["content-encoding", "gzip"]];
  const run = await runWith([
    { url: `https://models.test${path}`, sent, chunks: [packed], answerHeaders, left: "request" },
  ]);
  expect(await errorTypes(run)).toEqual([]);
});

test.each([
  ["a reply that only quotes one", sse(chat({ content: "data: [DONE]" }))],
  ["half of one", ['data: {"type":"response.completed","response":{']],
  ["one of two candidates", sse({ candidates: [{ index: 0, finishReason: "STOP" }, { index: 1 }] })],
])("%s is no last event", async (_, chunks) => {
  expect(await errorTypes(await runWith([{ url: "https://models.test/", chunks, left: "request" }]))).toEqual([
    "cancelled",
  ]);
});

test("a stream whose last event is a failure still has that error", async () => {
  const chunks = sse({ type: "response.failed", response: { status: "failed", error: { message: "overloaded" } } });
  const run = await runWith([
    { url: "https://models.test/v1/responses", sent: { model: "m", input: "Hi" }, chunks, left: "request" },
  ]);
  expect(await oddSpots(run)).toEqual(["call 1 failed: overloaded"]);
  expect(await errorTypes(run)).toEqual(["_OTHER"]);
});

test("a model's socket may be dropped between turns, and each turn has its span", async () => {
  const turn = (id) => [
    ["request", { type: "response.create", model: "m", input: id }],
    ["response", { type: "response.created", response: { id } }],
    ["response", { type: "response.completed", response: { id, status: "completed", output: [] } }],
    ["response", { type: "rate_limits.updated" }],
  ];
  const dropped = (messages) =>
    runWith([{ method: "GET", url: "https://models.test/v1/responses", status: 101, messages, left: "request" }]);
  const whole = await dropped([...turn("a"), ...turn("b")]);
  expect(await shown(whole)).not.toMatch(/gave up|odd spot/);
  expect((await spansOf(whole)).map(({ name, status }) => [name, status.code])).toEqual([
    ["chat m", undefined],
    ["chat m", undefined],
    ["GET", undefined],
  ]);
  const early = await dropped([...turn("a"), ...turn("b").slice(0, 2)]);
  expect(await oddSpots(early)).toEqual(["call 1 failed: the program gave up on it"]);
  expect((await spansOf(early)).map(({ attributes }) => attributes["error.type"])).toEqual([
    undefined,
    "cancelled",
    "cancelled",
  ]);
});

describe("MCP over HTTP", () => {
  const hello = { sent: rpc(0, "initialize"), answer: rpcResult(0) };
  const told = (method) => ({ sent: { jsonrpc: "2.0", method }, status: 202 });
  const asked = (id, method, params?) => ({ sent: rpc(id, method, params), answer: rpcResult(id) });
  const session = (id) => [
    hello,
    told("notifications/initialized"),
    told("notifications/roots/list_changed"),
    asked(1, "resources/templates/list"),
    asked(2, "resources/read", { uri: "file:///a", padding: "x".repeat(5000) }),
    asked(3, "prompts/get", { name: "p" }),
    { sent: rpcResult(0), status: 202 },
    { method: "DELETE", headers: { "mcp-session-id": id } },
  ];
  const slow = { sent: rpc(1, "tools/call", { name: "slow" }), chunks: ["id: 7\ndata:\n\n"] };
  const resumed = (result) => ({ method: "GET", headers: { "last-event-id": "7" }, chunks: sse(rpcResult(1, result)) });

  test.each(
    Object.entries({
      "two sessions that say the same": [...session("a"), ...session("b")],
      "a server with no stream and no sessions": [
        hello,
        { method: "GET", status: 405 },
        { method: "DELETE", status: 405 },
      ],
      "listening until the end": [hello, { method: "GET", chunks: [": hi\n\n"], left: "request" }],
      "leaving before the stream has begun": [hello, { method: "GET", status: 0, left: "request" }],
      "a subscription": [{ sent: rpc(1, "subscriptions/listen"), chunks: [": hi\n\n"], left: "request" }],
      "a server that knows only the older handshake": [{ sent: rpc(0, "server/discover"), status: 400 }, hello],
      "a list that the server lacks": [hello, { sent: rpc(1, "prompts/list"), answer: rpcError(1, -32601) }],
      "a login": [
        { ...hello, status: 401, answer: {} },
        { method: "GET", url: "https://tools.test/.well-known/oauth-protected-resource/mcp", status: 404 },
        { ...hello, headers: { authorization: "Bearer made-up" } },
      ],
      "a question and its retry": [
        { sent: rpc(1, "tools/call", { name: "f" }), answer: rpcResult(1, { resultType: "input_required" }) },
        { sent: rpc(2, "tools/call", { name: "f", inputResponses: {} }), answer: rpcResult(2, toolText("ok")) },
      ],
      "a stream that broke and was resumed": [{ ...slow, left: "response" }, resumed(toolText("ok"))],
    }),
  )("nothing is wrong with %s", async (_, calls) => {
    const run = await runWith(calls, exited(1, { time: 9999 }));
    expect(await shown(run)).not.toMatch(/gave up|odd spot/);
    expect(await errorTypes(run)).toEqual([]);
    if (!calls.some(({ left }) => left === "response")) expect(fingerprintFailure(run, codecs).failedCalls).toEqual([]);
  });

  test("a probe's refusal isn't coloured as an error, and a real one is", async () => {
    const probes = [{ sent: rpc(0, "server/discover"), status: 400 }, hello, { method: "GET", status: 405 }];
    const run = await runWith([...probes, { method: "GET", status: 500 }]);
    const inRed = async (call?) =>
      [...(await shownRun(run, call, codecs).lines())]
        .flat()
        .filter(({ style, text }) => style === "removed" && /\d/.test(text));
    expect(await inRed()).toMatchObject([{ text: "500" }]);
    expect(await inRed(run.calls[2])).toEqual([]);
    const { calls } = await pageRun(run, { notes: [] }, codecs);
    expect(calls.map(({ isError }) => isError)).toEqual([false, false, false, true]);
  });

  const transfer = { url: "https://bank.test/rpc", sent: rpc(1, "transfer"), answer: rpcResult(1) };
  test.each([
    ["a handshake that never works", [{ sent: rpc(0, "server/discover"), status: 400 }], "call 1 failed: status 400"],
    ["a login that never comes", [{ ...hello, status: 401, answer: {} }], "call 1 failed: status 401"],
    ["a stream that fails", [hello, { method: "GET", status: 500 }], "call 2 failed: status 500"],
    ["another address's 405", [hello, { method: "GET", url: `${MCP}x`, status: 405 }], "call 2 failed: status 405"],
    [
      "a missing resource",
      [{ sent: rpc(1, "resources/read"), answer: rpcError(1, -32002) }],
      "call 1 failed: resources/read gave error -32002",
    ],
    [
      "a request that is left",
      [{ sent: rpc(1, "resources/read"), chunks: [], left: "request" }],
      "call 1 failed: the program gave up on it",
    ],
    [
      "another service's repeated write",
      [transfer, transfer],
      "calls 1 and 2 are the same write request: POST https://bank.test/rpc",
    ],
    [
      "a tool's error on a resumed stream",
      [slow, resumed(toolText("boom", true))],
      "call 1 failed: the tool slow gave an error",
    ],
  ])("%s is still odd", async (_, calls, message) => {
    expect(await oddSpots(await runWith(calls))).toEqual([message]);
  });

  test("a resumed result goes to the request of its own session", async () => {
    const inSession = (call, id) => ({ ...call, headers: { "mcp-session-id": id } });
    const run = await runWith([inSession(slow, "a"), inSession(slow, "b"), inSession(resumed(toolText("for a")), "a")]);
    expect(await shown(run, run.calls[0])).toMatch(/tool result +for a/);
    expect(await shown(run, run.calls[1])).not.toContain("tool result");
  });

  test("in the transport of 2024, a result comes on the stream that named the address", async () => {
    const stream = (name, time) => ({
      method: "GET",
      url: "https://tools.test/sse",
      chunks: [`event: endpoint\ndata: /messages?s=${name}\n\n`, ...sse(rpcResult(1, toolText(`for ${name}`)))],
      times: [150, time],
      left: "request",
    });
    const post = (name) => ({
      url: `https://tools.test/messages?s=${name}`,
      sent: rpc(1, "tools/call", { name }),
      status: 202,
    });
    const run = await runWith([stream("a", 900), stream("b", 700), post("a"), post("b")]);
    expect(await shown(run)).not.toMatch(/gave up|odd spot/);
    const tools = (await spansOf(run)).slice(2);
    expect(tools.map(({ attributes }) => attributes["gen_ai.tool.call.result"])).toEqual(["for a", "for b"]);
    expect(tools.map((span) => (BigInt(span.endTimeUnixNano) - BigInt(span.startTimeUnixNano)) / 1_000_000n)).toEqual([
      700n,
      400n,
    ]);
  });
});
