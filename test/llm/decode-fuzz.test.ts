import { expect, test } from "bun:test";
import fc from "fast-check";
import { fuzzSettings } from "../support/fuzz.ts";
import { decoded, sse } from "./calls.ts";
import { socket, told } from "./runs.ts";

test("never throws, whatever stands under the names that it reads", () => {
  const words = `role type content text parts delta message choices candidates output item response index usage error
    tool_calls function name input arguments toolUse toolResult functionCall contentBlockDelta start content_block tools
    assistant tool tool_use tool_result reasoning content_block_start response.output_text.delta toString __proto__
    event_type step.start step.delta step steps interaction function_call thought model_output iterations partialArgs
    jsonPath stringValue willContinue usageMetadata input_tokens promptTokenCount`;
  const word = fc.constantFrom(...words.split(/\s+/));
  const value = fc.anything({
    key: word,
    values: [word, fc.constantFrom(null, 0, -1, 1e20, true, "")],
    maxDepth: 4,
    maxKeys: 8,
  });
  const fields = fc.dictionary(word, value);
  const openers = [
    { choices: [] },
    { type: "message_start" },
    { type: "response.created" },
    { candidates: [] },
    { messageStart: {} },
    { done: false, message: {} },
    { event_type: "interaction.created" },
  ];
  const property = fc.property(
    fc.constantFrom(...openers),
    fields,
    fc.array(fields, { maxLength: 4 }),
    (opener, odd, events) => {
      const messages = [{ ...odd, role: "user" }];
      const exchange = {
        request: { ...odd, model: "m", messages, input: messages, contents: messages },
        chunks: sse(opener, ...events),
      };
      expect(decoded(exchange)?.kind).toBe("model");
    },
  );
  fc.assert(property, fuzzSettings(6, 500));
});

test("never throws, whatever a model's WebSocket carries", async () => {
  const words = `type item item_id response response_id id output usage error session input steer stream_id role user
    previous_response_id setup clientContent turns parts text realtimeInput toolResponse functionResponses serverContent
    modelTurn toolCall functionCalls toolCallCancellation ids usageMetadata promptTokenCount turnComplete __proto__`;
  const types = `error response.create response.created response.completed response.done response.steer session.updated
    response.steer.failed response.output_item.added response.output_text.delta conversation.item.create
    conversation.item.added input_audio_buffer.committed conversation.item.input_audio_transcription.completed`;
  const word = fc.constantFrom(...words.split(/\s+/));
  const value = fc.anything({ key: word, values: [word, fc.constantFrom(null, 1, -1, true)], maxDepth: 3, maxKeys: 6 });
  const message = fc
    .tuple(fc.constantFrom(">", "<"), fc.constantFrom(...types.split(/\s+/)), fc.dictionary(word, value))
    .map(([side, type, fields]) => [side, { ...fields, type }]);
  const opener = fc.constantFrom(
    [">", { type: "response.create", input: "a" }],
    ["<", { type: "session.created", session: {} }],
    [">", { setup: { model: "m" } }],
  );
  const property = fc.asyncProperty(opener, fc.array(message, { maxLength: 10 }), async (first, rest) => {
    const { totals } = await told(socket("https://models.test/", first, ...rest));
    expect(totals.usage.input).toBeGreaterThanOrEqual(0);
  });
  await fc.assert(property, fuzzSettings(7, 300));
});
