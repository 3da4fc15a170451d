import { expect, test } from "bun:test";
import fc from "fast-check";
import { fuzzSettings } from "../support/fuzz.ts";
import { decoded, sse } from "./calls.ts";

test("never throws, whatever stands under the names that it reads", () => {
  const words = `role type content text parts delta message choices candidates output item response index usage error
    tool_calls function name input arguments toolUse toolResult functionCall contentBlockDelta start content_block tools
    assistant tool tool_use tool_result reasoning content_block_start response.output_text.delta toString __proto__`;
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
