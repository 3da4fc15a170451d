import { expect, test } from "bun:test";
import { functionCall, functionOutput, http, message, response, socket, told } from "../runs.ts";

const URL = "https://api.openai.com/v1/responses";
const create = (input, rest = {}) => [">", { type: "response.create", model: "gpt-5", input, ...rest }];
const created = (id, rest = {}, lane = {}) => [
  "<",
  { type: "response.created", response: response(id, [], { status: "in_progress", ...rest }), ...lane },
];
const completed = (id, output, lane = {}) => [
  "<",
  { type: "response.completed", response: response(id, output), ...lane },
];
const after = (previous_response_id) => ({ previous_response_id });

test("each request is a turn with its own time and cost, and a new connection goes on from them", async () => {
  const task = { role: "user", content: "Task" };
  const { story, turns, totals, odd } = await told(
    socket(
      URL,
      ...[create([], { generate: false }), completed("r0", [])],
      ...[create([task], after("r0")), ["<", { type: "codex.rate_limits" }], created("r1")],
      ...[["<", { type: "response.output_item.done", output_index: 0, item: functionCall("a") }], completed("r1", [])],
      ...[create([functionOutput("a", "Seen")], after("r1")), completed("r2", [functionCall("b", "edit")])],
    ),
    http("POST", {
      path: URL,
      request: {
        input: [
          task,
          functionCall("a"),
          functionOutput("a", "Seen"),
          functionCall("b", "edit"),
          functionOutput("b", "Changed"),
        ],
      },
      answer: response("r3", [message("Done")]),
    }),
  );
  expect(story).toEqual([" => ", "Task => look({})", "Seen => edit({})", "Changed => Done"]);
  expect(turns.map(({ previous, previousPart }) => [previous, previousPart ?? 0]).slice(1)).toEqual([
    [1, 0],
    [1, 1],
    [1, 2],
  ]);
  expect(turns[1]).toMatchObject({ period: { start: 130, end: 170 }, reply: { firstToken: 30 } });
  expect([totals.cost, odd]).toEqual([expect.closeTo(4 * 0.0035, 8), []]);
});

test("lanes run side by side", async () => {
  const [a, b] = [{ stream_id: "a" }, { stream_id: "b" }];
  const { story } = await told(
    socket(
      URL,
      create("A", a),
      create("B", b),
      created("rb", {}, b),
      created("ra", {}, a),
      completed("rb", [message("b")], b),
      completed("ra", [message("a")], a),
    ),
  );
  expect(story).toEqual(["A => a", "B => b"]);
});

test("steering begins a turn that nobody asked for", async () => {
  const steered = response("r1", [message("Lo")], { status: "incomplete", incomplete_details: { reason: "steered" } });
  const { story, turns, odd } = await told(
    socket(
      URL,
      ...[create("Write"), created("r1"), [">", { type: "response.steer", input: "Shorter", ...after("r1") }]],
      ...[
        ["<", { type: "response.steer.accepted" }],
        ["<", { type: "response.incomplete", response: steered }],
      ],
      ...[created("r2", after("r1")), completed("r2", [message("Short")])],
    ),
  );
  expect([story, turns[1].thread, odd]).toEqual([["Write => Lo", "Shorter => Short"], 1, []]);
});

test("an error belongs to its turn, and so does a socket's early end", async () => {
  const error = ["<", { type: "error", status: 400, error: { code: "previous_response_not_found", message: "Gone" } }];
  const { turns, odd } = await told(
    socket(URL, create("A", after("old")), error, create("A"), completed("r1", [message("a")]), create("B"), [
      "<",
      [1011, "Oops"],
    ]),
  );
  expect(turns.map(({ reply }) => reply.error)).toEqual([
    "previous_response_not_found: Gone",
    undefined,
    "the server closed the socket with 1011: Oops",
  ]);
  expect(odd).toEqual([
    "call 1 failed: previous_response_not_found: Gone",
    "call 1 had an error: the server closed the socket with 1011: Oops",
  ]);
});

test("any other socket stays plain", async () => {
  const { turns, odd } = await told(socket(URL, [">", { type: "subscribe" }], ["<", "pong"], ["<", { type: "error" }]));
  expect([turns, odd]).toEqual([[], []]);
});
