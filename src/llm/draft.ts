import { type ChatMessage, type Stop, toolCallsIn } from "../model/conversation.ts";
import { plainText, present } from "./blocks.ts";
import type { Answer, Api, Draft, Prompt } from "./dialect.ts";

/** What only the call that carried a turn can tell. */
export interface Delivery {
  /** An error that the server reported outside the answer. */
  readonly reported?: string | undefined;
  /** Why the answer ends early, if it has no stop reason. */
  readonly cutShort: string | undefined;
  readonly firstToken: number | undefined;
}

export function draftOf({ provider, api }: Api, prompt: Prompt, answer: Answer, delivery: Delivery): Draft {
  const { id, model, blocks, bill } = answer;
  const { tools, continues, joins } = prompt;
  return {
    kind: "model",
    ...withSystemApart(prompt.messages),
    tools,
    ...present({ continues, joins }),
    reply: {
      provider,
      api,
      ...present({ id, requestedModel: prompt.model }),
      model: model ?? prompt.model,
      blocks,
      stop: stopFor(answer),
      // A program may hang up once it has the stop reason.
      error: delivery.reported ?? answer.error ?? (answer.stop ? undefined : delivery.cutShort),
      firstToken: delivery.firstToken,
    },
    bill,
  };
}

/** Several APIs have one word for the end of a turn, whether or not it calls a tool. */
function stopFor({ stop, blocks }: Answer): Stop | undefined {
  return stop?.reason === "end" && toolCallsIn(blocks).length > 0 ? { ...stop, reason: "tool-call" } : stop;
}

function withSystemApart(messages: readonly ChatMessage[]): Pick<Draft, "system" | "messages"> {
  const first = messages.findIndex(({ role }) => role !== "system");
  const leading = first === -1 ? messages : messages.slice(0, first);
  const texts = leading.map(({ blocks }) => plainText(blocks)).filter(Boolean);
  return { system: texts.join("\n\n"), messages: messages.slice(leading.length) };
}
