import { expect, test } from "bun:test";
import { functionCall, functionOutput, socket, told } from "../runs.ts";

const URL = "https://api.openai.com/v1/realtime?model=gpt-realtime";
const opened = (session = {}) => ["<", { type: "session.created", session }];
const typed = (text) => ({ type: "message", role: "user", content: [{ type: "input_text", text }] });
const spoken = (transcript) => ({
  type: "message",
  role: "assistant",
  content: [{ type: "output_audio", transcript }],
});
const add = (item) => [">", { type: "conversation.item.create", item }];
const added = (id, item) => ["<", { type: "conversation.item.added", item: { id, ...item } }];
const ask = (response?) => [">", { type: "response.create", response }];
const created = (id) => ["<", { type: "response.created", response: { id, status: "in_progress" } }];
const done = (id, output, rest = {}) => [
  "<",
  { type: "response.done", response: { id, status: "completed", output, ...rest } },
];

test("speech has its late transcript, and sound and transcribing have their prices", async () => {
  const usage = {
    input_tokens: 1100,
    output_tokens: 500,
    input_token_details: { text_tokens: 100, audio_tokens: 1000 },
    output_token_details: { audio_tokens: 500 },
  };
  const transcribed = { item_id: "u", transcript: "Hello?", usage: { type: "duration", seconds: 10 } };
  const { story, turns, systems } = await told(
    socket(
      URL,
      opened(),
      [
        "<",
        {
          type: "session.updated",
          session: { instructions: "Be kind", audio: { input: { transcription: { model: "whisper-1" } } } },
        },
      ],
      ["<", { type: "input_audio_buffer.committed", item_id: "u" }],
      ...[added("u", { role: "user", content: [{ type: "input_audio" }] }), created("r1")],
      ["<", { type: "response.output_audio.delta", response_id: "r1", delta: "AAAA" }],
      done("r1", [spoken("Hello!")], { usage }),
      ["<", { type: "conversation.item.input_audio_transcription.completed", ...transcribed }],
    ),
  );
  expect([story, systems]).toEqual([["Hello? => Hello!"], ["Be kind"]]);
  expect(turns[0].reply).toMatchObject({
    api: "realtime",
    model: "gpt-realtime",
    firstToken: 10,
    usage: { input: 1100, output: 500 },
  });
  expect(turns[0].cost).toBeCloseTo(0.0001 * 4 + 0.001 * 32 + 0.0005 * 64 + (10 / 3600) * 0.36, 8);
});

test("a session is one conversation, with asides, other parties and what no reply followed", async () => {
  const { story, turns, unanswered, odd } = await told(
    socket(
      URL,
      ...[
        opened(),
        add(typed("Task")),
        added("1", typed("Task")),
        ask(),
        created("r1"),
        done("r1", [functionCall("a")]),
      ],
      ...[
        add(functionOutput("a", "Seen")),
        added("2", functionOutput("a", "Seen")),
        added("3", typed("From a browser")),
      ],
      ...[ask({ conversation: "none", input: [typed("Classify")] }), created("r2"), ask(), created("r3")],
      ...[done("r3", [functionCall("b", "hang_up")]), done("r2", [spoken("Billing")]), add(functionOutput("b", "Bye"))],
    ),
    socket(URL, opened(), add(typed("Task")), ask(), created("r4"), done("r4", [spoken("New")])),
  );
  expect(story).toEqual([
    "Task => look({})",
    "Classify => Billing",
    "Seen | From a browser => hang_up({})",
    "Task => New",
  ]);
  expect([turns.map(({ thread }) => thread), unanswered, odd]).toEqual([[1, 2, 1, 3], "Bye", []]);
});

test("an interruption is no odd spot, and a refused event is one", async () => {
  const error = (code) => ["<", { type: "error", error: { code, message: "No" } }];
  const cancelled = { status: "cancelled", status_details: { reason: "turn_detected" } };
  const { odd } = await told(
    socket(
      URL,
      opened(),
      error("unknown_parameter"),
      created("r1"),
      done("r1", [{ ...functionCall("a"), arguments: '{"ha' }], cancelled),
      error("response_cancel_not_active"),
    ),
  );
  expect(odd).toEqual(["call 1 had an error: unknown_parameter: No"]);
});

test.each(["response.output_audio_transcript.delta", "response.audio_transcript.delta"])(
  "a reply that breaks off has its %s",
  async (type) => {
    const part = { response_id: "r1", output_index: 0 };
    const item = ["<", { type: "response.output_item.added", ...part, item: { type: "message", content: [] } }];
    const { turns, story } = await told(
      socket(URL, opened(), created("r1"), item, ["<", { type, ...part, delta: "Hel" }], [">", [1000, ""]]),
    );
    expect([story, turns[0].reply.error]).toEqual([[" => Hel"], "the program gave up"]);
  },
);
