import { nextTurn, tokens } from "./model.mjs";

/** Answers in the format of OpenAI's chat completions: `{ whole }`, or `{ events }` for a streamed request. */
export function chatCompletions({ model, messages, tools, stream }) {
  const offered = tools?.[0]?.function;
  const { id, text, toolCall } = nextTurn({
    tool: offered && { name: offered.name, schema: offered.parameters },
    toolResult: messages.at(-1).role === "tool" ? messages.at(-1).content : undefined,
  });
  const head = { id: `chatcmpl-${id}`, created: Math.floor(Date.now() / 1000), model };
  const finish_reason = toolCall ? "tool_calls" : "stop";
  const input = JSON.stringify(toolCall?.input);
  const call = (written) => ({
    id: `call_${id}`,
    type: "function",
    function: { name: toolCall.name, arguments: written },
  });

  if (!stream) {
    const message = { role: "assistant", content: text ?? null, tool_calls: toolCall && [call(input)] };
    const usage = { prompt_tokens: 40, completion_tokens: 12, total_tokens: 52 };
    return { whole: { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage } };
  }
  const deltas = toolCall
    ? [call(""), ...tokens(input).map((piece) => ({ function: { arguments: piece } }))].map((piece) => ({
        tool_calls: [{ index: 0, ...piece }],
      }))
    : tokens(text).map((content) => ({ content }));
  const choices = [
    ...[{ role: "assistant" }, ...deltas].map((delta) => ({ index: 0, delta, finish_reason: null })),
    { index: 0, delta: {}, finish_reason },
  ];
  const chunks = choices.map((choice) =>
    JSON.stringify({ ...head, object: "chat.completion.chunk", choices: [choice] }),
  );
  return { events: [...chunks, "[DONE]"].map((data) => `data: ${data}\n\n`) };
}
