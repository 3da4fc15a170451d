import type { Codecs } from "../model/codecs.ts";
import { type Conversation, type Decoded, type Reply, type Stop, toolCallsIn } from "../model/conversation.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { headerValue } from "../model/http.ts";
import { bodyPieces, type Call, type HttpCall, isHttp, requestPieces } from "../model/run.ts";
import { plainText, present } from "./blocks.ts";
import { interruption, reportedError } from "./call-error.ts";
import type { Answer, Dialect, Prompt } from "./dialect.ts";
import type { Fields } from "./fields.ts";
import { firstTokenTime, hasContent } from "./first-token.ts";
import { decodeToolUse, isToolUse } from "./mcp.ts";
import { type Payloads, readPayloads, requestObject } from "./payloads.ts";
import { anthropicMessages } from "./providers/anthropic.ts";
import { bedrockConverse } from "./providers/bedrock.ts";
import { gemini } from "./providers/gemini.ts";
import { ollamaChat, ollamaGenerate } from "./providers/ollama.ts";
import { openAiChat } from "./providers/openai-chat.ts";
import { openAiResponses } from "./providers/openai-responses.ts";

const DIALECTS: readonly Dialect[] = [
  openAiChat,
  openAiResponses,
  anthropicMessages,
  gemini,
  bedrockConverse,
  ollamaChat,
  ollamaGenerate,
];
/** These take a request of the same shape, and answer with something else. */
const NOT_CONVERSATION =
  /(?:count[-_]?tokens(?::\w+)?|[/:](?:input_tokens|tokenize|embed|embeddings|moderations|compact|cachedContents|speech))\/?$/i;

/** What a call to a model or an MCP tool said. Undefined for any other call, and for one that is past the limits. */
export function decodeCall(call: Call, codecs: Codecs): Decoded | undefined {
  try {
    if (isHttp(call)) return call.request.method === "POST" ? decodePost(call, codecs) : undefined;
    return decodeRpc(call, codecs);
  } catch (error) {
    if (error instanceof CodeInstancesError && error.code === "limit") return undefined;
    throw error;
  }
}

/** Without HTTP around them, as over stdio, the bytes are the messages. */
function decodeRpc(call: Call, codecs: Codecs): Decoded | undefined {
  const request = requestObject({ pieces: requestPieces(call), headers: [] }, codecs);
  if (!request || !isToolUse(request)) return undefined;
  return decodeToolUse(call, request, readPayloads({ pieces: bodyPieces(call, "response"), headers: [] }, codecs));
}

function decodePost(call: HttpCall, codecs: Codecs): Decoded | undefined {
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
  const dialect = chooseDialect(call, fitting, payloads, path) ?? presumedDialect(call, fitting, payloads, request);
  if (!dialect) return undefined;
  const prompt = dialect.prompt(request, path);
  const reply = readReply(call, dialect, payloads, read);
  return { kind: "model", ...withSystemApart(prompt), reply: { ...reply, model: reply.model ?? prompt.model } };
}

function wentWrong(call: HttpCall, payloads: Payloads): boolean {
  return (reportedError(call, payloads) ?? interruption(call)) !== undefined;
}

/** By the answer's shape, or by the path where no answer shows one. */
function chooseDialect(
  call: HttpCall,
  fitting: readonly Dialect[],
  payloads: Payloads,
  path: string,
): Dialect | undefined {
  const byAnswer = fitting.find((dialect) => payloads.objects.some(dialect.fitsAnswer));
  const isOtherAnswer = !payloads.streamed && payloads.objects.length > 0 && !wentWrong(call, payloads);
  return byAnswer ?? (isOtherAnswer ? undefined : fitting.find((dialect) => dialect.path.test(path)));
}

/** For a call that failed at a gateway with paths of its own. */
function presumedDialect(
  call: HttpCall,
  fitting: readonly Dialect[],
  payloads: Payloads,
  request: Fields,
): Dialect | undefined {
  if (!fitting.includes(openAiChat) || !wentWrong(call, payloads)) return undefined;
  if (request.anthropic_version ?? headerValue(call.request.headers, "anthropic-version")) return anthropicMessages;
  return "model" in request ? openAiChat : undefined;
}

function readReply(call: HttpCall, dialect: Dialect, payloads: Payloads, read: (chunks: number) => Payloads): Reply {
  const { streamed, objects } = payloads;
  const { id, ...answer } = dialect.answer(objects.some(dialect.fitsAnswer) ? objects : []);
  const incomplete = streamed || objects.length === 0 ? "the answer is incomplete" : undefined;
  const timed = streamed && hasContent(answer.blocks);
  return {
    provider: dialect.provider,
    api: dialect.api,
    ...present({ id }),
    ...answer,
    stop: stopFor(answer),
    // A program may hang up once it has the stop reason.
    error:
      reportedError(call, payloads) ?? answer.error ?? (answer.stop ? undefined : (interruption(call) ?? incomplete)),
    firstToken: timed ? firstTokenTime(call, (chunks) => dialect.answer(read(chunks).objects).blocks) : undefined,
  };
}

/** Several APIs have one word for the end of a turn, whether or not it calls a tool. */
function stopFor({ stop, blocks }: Answer): Stop | undefined {
  return stop?.reason === "end" && toolCallsIn(blocks).length > 0 ? { ...stop, reason: "tool-call" } : stop;
}

function withSystemApart({ messages, tools, continues }: Prompt): Omit<Conversation, "kind" | "reply"> {
  const first = messages.findIndex(({ role }) => role !== "system");
  const leading = first === -1 ? messages : messages.slice(0, first);
  const texts = leading.map(({ blocks }) => plainText(blocks)).filter(Boolean);
  return { system: texts.join("\n\n"), tools, messages: messages.slice(leading.length), ...present({ continues }) };
}
