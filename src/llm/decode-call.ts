import type { Codecs } from "../model/codecs.ts";
import type { Conversation, Decoded } from "../model/conversation.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { bodyPieces, type Call, requestPieces } from "../model/run.ts";
import { plainText, present } from "./blocks.ts";
import { interruption, reportedError } from "./call-error.ts";
import type { Dialect, Prompt } from "./dialect.ts";
import type { Fields } from "./fields.ts";
import { firstTokenTime, hasContent } from "./first-token.ts";
import { decodeToolUse, isToolUse } from "./mcp.ts";
import { type Payloads, readPayloads, requestObject } from "./payloads.ts";
import { anthropicMessages } from "./providers/anthropic.ts";
import { openAiChat } from "./providers/openai-chat.ts";

/** Where several fit a request and nothing else decides, the first is taken. */
const DIALECTS: readonly Dialect[] = [openAiChat, anthropicMessages];
/** These take a request of the same shape, and answer with something else. */
const NOT_CONVERSATION =
  /(?:count[-_]?tokens(?::\w+)?|[/:](?:input_tokens|tokenize|embed|embeddings|moderations|compact|cachedContents|speech))\/?$/i;

/** What a call to a model or an MCP tool said. Undefined for any other call, and for one that is past the limits. */
export function decodeCall(call: Call, codecs: Codecs): Decoded | undefined {
  try {
    return call.request.method === "POST" ? decodePost(call, codecs) : undefined;
  } catch (error) {
    if (error instanceof CodeInstancesError && error.code === "limit") return undefined;
    throw error;
  }
}

function decodePost(call: Call, codecs: Codecs): Decoded | undefined {
  const path = call.request.url.replace(/[?#].*/s, "");
  if (NOT_CONVERSATION.test(path)) return undefined;
  const request = requestObject({ pieces: requestPieces(call), headers: call.request.headers }, codecs);
  if (!request) return undefined;
  const pieces = bodyPieces(call, "response");
  const read = (chunks?: number): Payloads =>
    readPayloads({ pieces: pieces.slice(0, chunks), headers: call.response?.headers ?? [] }, codecs);
  if (isToolUse(request)) return decodeToolUse(call, request, read());

  const fitting = DIALECTS.filter((dialect) => dialect.fitsRequest(request));
  if (fitting.length === 0) return undefined;
  const payloads = read();
  const reported = reportedError(call, payloads);
  const wentWrong = (reported ?? interruption(call)) !== undefined;
  const dialect = chooseDialect(fitting, request, path, payloads, wentWrong);
  if (!dialect) return undefined;

  const prompt = dialect.prompt(request, path);
  const { id, ...answer } = dialect.answer(payloads.objects.some(dialect.fitsAnswer) ? payloads.objects : []);
  const { streamed, objects } = payloads;
  const endedEarly = streamed || objects.length === 0 ? "the answer ends early" : undefined;
  const timed = streamed && hasContent(answer.blocks);
  const reply = {
    provider: dialect.provider,
    api: dialect.api,
    ...present({ id }),
    ...answer,
    model: answer.model ?? prompt.model,
    // A program may hang up once it has the stop reason.
    error: reported ?? answer.error ?? (answer.stop ? undefined : (interruption(call) ?? endedEarly)),
    firstToken: timed ? firstTokenTime(call, (chunks) => dialect.answer(read(chunks).objects).blocks) : undefined,
  };
  return { kind: "model", ...withSystemApart(prompt), reply };
}

/** By the answer's shape. Where no answer shows one, by the path, and last by the request's shape alone. */
function chooseDialect(
  fitting: readonly Dialect[],
  request: Fields,
  path: string,
  { objects, text }: Payloads,
  wentWrong: boolean,
): Dialect | undefined {
  const byAnswer = fitting.find((dialect) => objects.some(dialect.fitsAnswer));
  const isOtherAnswer = !wentWrong && (objects.length > 0 || text.trim() !== "");
  if (byAnswer || isOtherAnswer) return byAnswer;
  const byPath = fitting.find((dialect) => dialect.path.test(path));
  if (byPath || !wentWrong) return byPath;
  if ("anthropic_version" in request) return fitting.find((dialect) => dialect === anthropicMessages);
  return "model" in request && "messages" in request ? fitting[0] : undefined;
}

function withSystemApart({ messages, tools, continues }: Prompt): Omit<Conversation, "kind" | "reply"> {
  const first = messages.findIndex(({ role }) => role !== "system");
  const leading = first === -1 ? messages : messages.slice(0, first);
  const texts = leading.map(({ blocks }) => plainText(blocks)).filter(Boolean);
  return { system: texts.join("\n\n"), tools, messages: messages.slice(leading.length), ...present({ continues }) };
}
