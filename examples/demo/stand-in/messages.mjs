import { nextTurn, tokens } from "./model.mjs";

/** Answers in the format of Anthropic's messages: `{ whole }`, or `{ events }` for a streamed request. */
export function messages({ model, messages: conversation, tools, stream }) {
  const last = conversation.at(-1).content;
  const { id, text, toolCall } = nextTurn({
    tool: tools?.[0] && { name: tools[0].name, schema: tools[0].input_schema },
    toolResult: Array.isArray(last) ? last.find((block) => block.type === "tool_result")?.content : undefined,
  });
  const usage = { input_tokens: 40, output_tokens: 12 };
  const head = { id: `msg_${id}`, type: "message", role: "assistant", model, usage };
  const stop = { stop_reason: toolCall ? "tool_use" : "end_turn", stop_sequence: null };
  const block = toolCall ? { type: "tool_use", id: `toolu_${id}`, ...toolCall } : { type: "text", text };

  if (!stream) return { whole: { ...head, content: [block], ...stop } };
  const deltas = toolCall
    ? tokens(JSON.stringify(toolCall.input)).map((partial_json) => ({ type: "input_json_delta", partial_json }))
    : tokens(text).map((piece) => ({ type: "text_delta", text: piece }));
  const events = [
    { type: "message_start", message: { ...head, content: [], stop_reason: null, stop_sequence: null } },
    {
      type: "content_block_start",
      index: 0,
      content_block: { ...block, ...(toolCall ? { input: {} } : { text: "" }) },
    },
    ...deltas.map((delta) => ({ type: "content_block_delta", index: 0, delta })),
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: stop, usage },
    { type: "message_stop" },
  ];
  return { events: events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`) };
}
