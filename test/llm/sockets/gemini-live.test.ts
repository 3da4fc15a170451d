import { expect, test } from "bun:test";
import { socket, told } from "../runs.ts";

const URL = "https://generativelanguage.googleapis.com/ws/BidiGenerateContent";
const setup = (model = "models/gemini-3.8-live") => [
  ">",
  { setup: { model, systemInstruction: { parts: [{ text: "Be kind" }] } } },
];
const content = (serverContent, rest = {}) => ["<", { serverContent, ...rest }];
const sound = { mimeType: "audio/pcm;rate=24000", data: "AAAA" };
const speaks = (text) => content({ modelTurn: { parts: [{ inlineData: sound }] }, outputTranscription: { text } });
const heard = (text) => content({ inputTranscription: { text } });
const complete = (usageMetadata?) => content({ turnComplete: true }, { usageMetadata });
const microphone = [">", { realtimeInput: { audio: sound } }];
const calls = ["<", { toolCall: { functionCalls: [{ id: "a", name: "look", args: {} }] } }];
const answers = [">", { toolResponse: { functionResponses: [{ id: "a", name: "look", response: { seen: 1 } }] } }];
const types = (text) => [">", { clientContent: { turns: [{ role: "user", parts: [{ text }] }], turnComplete: true } }];

test.each([
  ["models/gemini-3.8-live", "response"],
  ["projects/p/locations/l/publishers/google/models/gemini-3.8-live", "candidates"],
])("speech with %s is told by its transcripts, and priced as sound", async (model, name) => {
  const usage = {
    promptTokenCount: 1000,
    [`${name}TokenCount`]: 500,
    [`${name}TokensDetails`]: [{ modality: "AUDIO", tokenCount: 500 }],
  };
  const { story, turns, systems, totals, unanswered } = await told(
    socket(
      URL,
      ...[setup(model), microphone, heard("Hel"), heard("lo?"), speaks("Hi, "), microphone, speaks("you")],
      ...[content({ interrupted: true }), heard("Stop"), complete(usage)],
      ...[speaks("Fine"), content({ generationComplete: true }), complete(), ["<", { usageMetadata: usage }]],
      ...[microphone, speaks("Yes"), heard("Late "), heard("words"), complete(usage), microphone],
    ),
  );
  expect(story).toEqual(["Hello? => Hi, you\n[audio]", "Stop => Fine\n[audio]", "Late words => Yes\n[audio]"]);
  expect(turns.map(({ thread, reply }) => `${thread} ${reply.stop.raw}`)).toEqual([
    "1 interrupted",
    "1 turnComplete",
    "1 turnComplete",
  ]);
  expect([systems, unanswered, totals.usage.output]).toEqual([["Be kind"], "", 1500]);
  expect(totals.cost).toBeCloseTo(3 * (0.001 * 0.75 + 0.0005 * 12), 8);
});

const counted = complete({ promptTokenCount: 10 });
test.each([
  ["with the reply", [calls, answers], 10],
  ["before its result", [calls, counted, answers], 20],
  ["after its result", [calls, answers, counted], 20],
])("a tool call is a turn, counted %s", async (_, middle, input) => {
  const { story, totals, odd } = await told(socket(URL, setup(), types("Task"), ...middle, speaks("Done"), counted));
  expect(story).toEqual(["Task => look({})", '{"seen":1} => Done\n[audio]']);
  expect([totals.usage.input, totals.unpriced, odd]).toEqual([input, 0, []]);
});

test("a call that the provider took back needs no result, and a session that it refused says why", async () => {
  expect(
    (await told(socket(URL, setup(), types("Task"), calls, ["<", { toolCallCancellation: { ids: ["a"] } }]))).odd,
  ).toEqual([]);
  expect((await told(socket(URL, setup(), ["<", [1008, "No such model"]]))).odd).toEqual([
    "call 1 had an error: the server closed the socket with 1008: No such model",
  ]);
});
