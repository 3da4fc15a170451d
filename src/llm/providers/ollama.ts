import type { Block, ChatMessage } from "../../model/conversation.ts";
import { remembered } from "../../model/remembered.ts";
import { chatMessage, declaredTools, joinedTexts, otherBlock, textBlocks, toolCall, toolResult } from "../blocks.ts";
import { type Answer, type Dialect, hasMessages, type StopWords, stopOf } from "../dialect.ts";
import { countOf, type Fields, fieldsOf, isFields, latest, listOf, stringOf } from "../fields.ts";

const STOPS: StopWords = { end: ["stop", "done"], length: ["length"] };

export const ollamaChat: Dialect = {
  provider: "ollama",
  api: "chat",
  path: /\/api\/chat\/?$/,
  fitsRequest: (request) => "model" in request && hasMessages(request),
  fitsAnswer: ({ done, message }) => typeof done === "boolean" && isFields(message),
  prompt: ({ model, tools, messages }) => ({
    model: stringOf(model),
    tools: declaredTools(listOf(tools).map((tool) => tool.function)),
    messages: listOf(messages).map(readMessage),
  }),
  answer,
};

export const ollamaGenerate: Dialect = {
  provider: "ollama",
  api: "generate",
  path: /\/api\/generate\/?$/,
  // Without a prompt, the call only loads or unloads the model.
  fitsRequest: (request) => "model" in request && stringOf(request.prompt) !== undefined,
  fitsAnswer: ({ done, response }) => typeof done === "boolean" && typeof response === "string",
  prompt: ({ model, system, prompt, images }) => ({
    model: stringOf(model),
    tools: [],
    messages: [chatMessage("system", textBlocks(system)), readMessage({ role: "user", content: prompt, images })],
  }),
  answer,
};

const readMessage = remembered((message: Fields): ChatMessage => {
  const { role, tool_call_id: id, tool_name, name } = message;
  const blocks = messageBlocks(message);
  return chatMessage(role, role === "tool" ? [toolResult({ id, name: tool_name ?? name }, blocks)] : blocks);
});

function messageBlocks({ thinking, content, response, images, tool_calls }: Fields): Block[] {
  return [
    ...textBlocks(thinking, "reasoning"),
    ...textBlocks(content ?? response),
    ...(Array.isArray(images) ? images.map(() => otherBlock("image", {})) : []),
    ...listOf(tool_calls).map((call) => {
      const target = fieldsOf(call.function);
      return toolCall(call.id, target.name, target.arguments);
    }),
  ];
}

function answer(payloads: readonly Fields[]): Answer {
  const last = payloads.find(({ done }) => done === true);
  return {
    model: latest(payloads, ({ model }) => stringOf(model)),
    blocks: joinedTexts(payloads.flatMap((payload) => messageBlocks(fieldsOf(payload.message ?? payload)))),
    // Older versions give no reason.
    stop: last && stopOf(stringOf(last.done_reason) ?? "done", STOPS),
    bill: {
      meters: [
        { counts: { input_tokens: countOf(last?.prompt_eval_count), output_tokens: countOf(last?.eval_count) } },
      ],
    },
  };
}
