import { expect, test } from "bun:test";
import { sse } from "./calls.ts";
import { functionCall, functionOutput, http, message, response, told } from "./runs.ts";

const post = (request, answer, path = "/v1/responses") => http("POST", { path, request, answer });
const get = (path, rest) => http("GET", { path, request: "", ...rest });
const waiting = (status) => response("r1", [], { status, usage: null });
const user = (content) => ({ role: "user", content });

test("a background reply is its request's turn, counted once however often it is fetched", async () => {
  const done = response("r1", [message("Ready")]);
  const { story, steps, totals, odd } = await told(
    post({ input: "Think", background: true }, waiting("queued")),
    get("/v1/responses/r1", { answer: waiting("in_progress") }),
    get("/v1/responses/r1?include=x", { answer: done }),
    get("/v1/responses/r1", { answer: done }),
    get("/v1/responses/of-another-run", { answer: { ...done, id: "of-another-run" } }),
  );
  expect(story).toEqual(["Think => Ready"]);
  expect(steps.map(({ answers }) => answers)).toEqual([undefined, 1, 1, 1, undefined]);
  expect(totals).toMatchObject({ turns: 1, usage: { input: 2000 }, cost: expect.closeTo(0.0035, 8) });
  expect(odd).toEqual([]);
});

test("a background stream goes on where it broke off", async () => {
  const delta = (delta) => ({ type: "response.output_text.delta", output_index: 0, delta });
  const begun = sse(
    { type: "response.created", response: waiting("queued") },
    { type: "response.output_item.added", output_index: 0, item: { type: "message", content: [] } },
    delta("Rea"),
  );
  const { story, odd } = await told(
    http("POST", { path: "/v1/responses", request: { input: "Think" }, chunks: begun, end: "gave-up" }),
    get("/v1/responses/r1?stream=true&starting_after=2", {
      chunks: sse(delta("dy"), { type: "response.completed", response: response("r1", []) }),
    }),
  );
  expect([story, odd]).toEqual([["Think => Ready"], []]);
});

test("a background reply may be cancelled, or fail", async () => {
  const begun = post({ input: "Think" }, waiting("queued"));
  const cancelled = await told(begun, post("", waiting("cancelled"), "/v1/responses/r1/cancel"));
  expect([cancelled.turns[0].reply.stop.raw, cancelled.odd]).toEqual(["cancelled", []]);
  const failure = { ...waiting("failed"), error: { code: "server_error", message: "Sorry" } };
  expect((await told(begun, get("/v1/responses/r1", { answer: failure }))).odd).toEqual([
    "call 1 failed: server_error: Sorry",
  ]);
});

test("turns of a stored conversation belong together, with the items that were put into it", async () => {
  const { story, turns, odd } = await told(
    post({ items: [user("Earlier")] }, { id: "c1", object: "conversation" }, "/v1/conversations"),
    post({ conversation: "c1", input: "Hi" }, response("r1", [functionCall("a")])),
    post({ conversation: { id: "c2" }, input: "Hi" }, response("r2", [message("Other")])),
    post({ items: [functionOutput("a", "Seen")] }, { object: "list" }, "/v1/conversations/c1/items"),
    post({ conversation: { id: "c1" } }, response("r3", [message("Done")])),
  );
  expect(story).toEqual(["Earlier | Hi => look({})", "Hi => Other", "Seen => Done"]);
  expect(turns.map(({ thread, previous }) => [thread, previous])).toEqual([
    [1, undefined],
    [2, undefined],
    [1, 2],
  ]);
  expect(odd).toEqual([]);
});

test("a compaction is a turn of its conversation, and what it kept isn't said again", async () => {
  const history = [user("Task"), functionCall("a"), functionOutput("a", "Seen")];
  const compaction = { type: "compaction", encrypted_content: "x" };
  const compacted = {
    id: "c",
    object: "response.compaction",
    output: [...history, compaction],
    usage: { input_tokens: 7000, output_tokens: 1 },
  };
  const { story, turns, totals, odd } = await told(
    post({ input: history.slice(0, 1) }, response("r1", [functionCall("a")])),
    post({ model: "gpt-5", input: history }, compacted, "/v1/responses/compact"),
    post({ input: [user("Task"), compaction, user("Go on")] }, response("r2", [message("Done")])),
  );
  expect(story).toEqual(["Task => look({})", "Seen => [compaction]", "Go on => Done"]);
  expect(turns.map(({ previous }) => previous)).toEqual([undefined, 1, 2]);
  expect([totals.usage.input, totals.unpriced, odd]).toEqual([11_000, 0, []]);
});

test.each([
  [
    "a custom tool",
    [{ type: "custom_tool_call", call_id: "a", name: "sql", input: "select 1" }],
    [{ type: "custom_tool_call_output", call_id: "a", output: "1" }],
    1,
  ],
  [
    "the program's tool search",
    [{ type: "tool_search_call", call_id: "a", execution: "client", arguments: {} }],
    [{ type: "tool_search_output", call_id: "a", execution: "client", tools: [{ name: "look" }] }],
    1,
  ],
  [
    "two looks at the screen",
    ["a", "b"].map((call_id) => ({ type: "computer_call", call_id, action: { type: "screenshot" } })),
    ["a", "b"].map((call_id) => ({ type: "computer_call_output", call_id, output: {} })),
    2,
  ],
  ["the provider's tool search", [{ type: "tool_search_call", call_id: "a", execution: "server" }], [], 0],
  [
    "the provider's clock",
    [
      { type: "clock_call", call_id: "a" },
      { type: "clock_call_output", call_id: "a", output: "noon" },
    ],
    [],
    0,
  ],
  [
    "a hosted shell",
    [
      { type: "shell_call", call_id: "a", environment: { type: "container_reference" }, action: {} },
      { type: "shell_call_output", call_id: "a", output: [] },
    ],
    [],
    0,
  ],
  [
    "a call that the same reply answers",
    [
      { type: "shell_call", call_id: "a", action: {} },
      { type: "shell_call_output", call_id: "a", output: [] },
    ],
    [],
    1,
  ],
])("nothing is odd about %s", async (_, output, results, toolCalls) => {
  const { odd, totals, turns } = await told(
    post({ input: [user("Task")] }, response("r1", [...output, message("So")])),
    post(
      { input: [user("Task"), ...output, message("So"), ...results, user("More")] },
      response("r2", [message("Done")]),
    ),
  );
  expect([odd, totals.toolCalls, turns[1].previous]).toEqual([[], toolCalls, 1]);
});

test("a custom tool of Chat Completions takes free text, and a function doesn't", async () => {
  const chunk = (call, finish_reason?) => ({ choices: [{ delta: { tool_calls: [call] }, finish_reason }] });
  const chunks = sse(
    chunk({ index: 0, id: "a", type: "custom", custom: { name: "sql", input: "select" } }),
    chunk({ index: 0, custom: { input: " 1" } }),
    chunk({ index: 1, id: "b", function: { name: "look", arguments: "{" } }, "tool_calls"),
  );
  const { story, odd } = await told(http("POST", { request: { messages: [user("Task")] }, chunks }));
  expect(story).toEqual(["Task => sql(select 1)\nlook({)"]);
  expect(odd.filter((one) => one.includes("JSON"))).toEqual([
    "the tool call look in call 1 has arguments that aren't JSON",
  ]);
});

test("a Gemini reply isn't new when it comes back in chunks, or with an id that the program made up", async () => {
  const [task, call] = [
    { role: "user", parts: [{ text: "Task" }] },
    { name: "look", args: {} },
  ];
  const model = (...parts) => ({ role: "model", parts });
  const says = (...parts) => ({ candidates: [{ content: model(...parts), finishReason: "STOP" }] });
  const result = { role: "user", parts: [{ functionResponse: { id: "own", name: "look", response: { seen: 1 } } }] };
  const history = [
    task,
    model({ text: "Wa" }),
    model({ text: "it" }),
    model({ functionCall: { ...call, id: "own" } }),
    result,
  ];
  const { story, odd } = await told(
    post({ contents: [task] }, says({ text: "Wait" }, { functionCall: call })),
    post({ contents: history }, says({ text: "Done" })),
  );
  expect([story, odd]).toEqual([["Task => Wait\nlook({})", '{"seen":1} => Done'], []]);
});

test.each([
  ["/v1/messages/count_tokens?beta=true", { messages: [user("Hi")] }, 0],
  ["/v1/embeddings", { input: "Hi" }, 0],
  ["/v1/conversations", {}, 0],
  ["/v1/conversations", { to: "a customer" }, 1],
])("two POSTs to %s with %j make %d odd spots", async (path, request, count) => {
  expect((await told(post(request, {}, path), post(request, {}, path))).odd).toHaveLength(count);
});
