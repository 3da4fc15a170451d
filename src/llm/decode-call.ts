import type { Codecs } from "../model/codecs.ts";
import type { ToolUse } from "../model/conversation.ts";
import { headerValue } from "../model/http.ts";
import { bodyPieces, type Call, durationOf, type HttpCall, isHttp } from "../model/run.ts";
import { interruption, reportedError } from "./call-error.ts";
import type { Answer, Dialect, Draft } from "./dialect.ts";
import { draftOf } from "./draft.ts";
import type { Fields } from "./fields.ts";
import { firstTokenTime, hasContent } from "./first-token.ts";
import { decodeToolUse, isToolUse } from "./mcp.ts";
import { type Payloads, readPayloads, responseBody, withinLimits } from "./payloads.ts";
import { anthropicMessages } from "./providers/anthropic.ts";
import { bedrockConverse } from "./providers/bedrock.ts";
import { gemini } from "./providers/gemini.ts";
import { geminiInteractions } from "./providers/gemini-interactions.ts";
import { ollamaChat, ollamaGenerate } from "./providers/ollama.ts";
import { openAiChat } from "./providers/openai-chat.ts";
import { openAiResponses } from "./providers/openai-responses.ts";
import { RequestObjects } from "./request-objects.ts";

const DIALECTS: readonly Dialect[] = [
  openAiChat,
  openAiResponses,
  anthropicMessages,
  gemini,
  geminiInteractions,
  bedrockConverse,
  ollamaChat,
  ollamaGenerate,
];
/** These take a request of the same shape, and answer with something else. */
const NOT_CONVERSATION =
  /(?:count[-_]?tokens(?::\w+)?|[/:](?:input_tokens|tokenize|embed|embeddings|moderations|cachedContents|speech))\/?$/i;

/** The later calls that ask after the reply with this id. */
type FollowUps = (id: string) => readonly HttpCall[];

/** What a request to a model or an MCP tool said. Undefined for any other call, and for one that is past the limits. */
export function decodeCall(
  call: Call,
  codecs: Codecs,
  followUps: FollowUps = () => [],
  requests = new RequestObjects(codecs),
): Draft | ToolUse | undefined {
  return withinLimits(() => {
    if (!isHttp(call)) return decodeRpc(call, codecs, requests);
    return call.request.method === "POST" ? decodePost(call, codecs, followUps, requests) : undefined;
  });
}

function decodeRpc(call: Call, codecs: Codecs, requests: RequestObjects): ToolUse | undefined {
  const request = requests.of(call);
  if (!request || !isToolUse(request)) return undefined;
  return decodeToolUse(call, request, readPayloads({ pieces: bodyPieces(call, "response"), headers: [] }, codecs));
}

function decodePost(
  call: HttpCall,
  codecs: Codecs,
  followUps: FollowUps,
  requests: RequestObjects,
): Draft | ToolUse | undefined {
  const path = call.request.url.replace(/[?#].*/s, "");
  if (NOT_CONVERSATION.test(path)) return undefined;
  const request = requests.of(call);
  if (!request) return undefined;
  if (isToolUse(request)) return decodeToolUse(call, request, answerOf(call, codecs));

  const fitting = DIALECTS.filter((dialect) => dialect.fitsRequest(request));
  if (fitting.length === 0) return undefined;
  const payloads = answerOf(call, codecs);
  const dialect = chooseDialect(call, fitting, payloads, path) ?? presumedDialect(call, fitting, payloads, request);
  if (!dialect) return undefined;
  const prompt = dialect.prompt(request, path);
  const { streamed, objects } = payloads;
  const own = dialect.answer(objects.some(dialect.fitsAnswer) ? objects : []);
  const blocksIn = (chunks: number): Answer["blocks"] => dialect.answer(answerOf(call, codecs, chunks).objects).blocks;
  const delivery = {
    reported: reportedError(call, payloads),
    cutShort: interruption(call) ?? (streamed || objects.length === 0 ? "the answer is incomplete" : undefined),
    firstToken: streamed && hasContent(own.blocks) ? firstTokenTime(call, blocksIn) : undefined,
  };
  const later = own.stop || own.id === undefined ? [] : followUps(own.id);
  const fetched = fetchedAnswer(dialect, objects, later, codecs);
  if (!fetched) return draftOf(dialect, prompt, withTier(own, call), delivery);
  const { answer, last } = fetched;
  const period = { start: call.request.time, end: last.request.time + durationOf(last) };
  return { ...draftOf(dialect, prompt, answer, { ...delivery, reported: undefined }), period };
}

function answerOf(call: HttpCall, codecs: Codecs, chunks?: number): Payloads {
  const { pieces, headers } = responseBody(call);
  return readPayloads({ pieces: pieces.slice(0, chunks), headers }, codecs);
}

/** A reply that is made in the background, as far as later calls fetched it. Undefined if none did. */
function fetchedAnswer(
  dialect: Dialect,
  begun: readonly Fields[],
  later: readonly HttpCall[],
  codecs: Codecs,
): { readonly answer: Answer; readonly last: HttpCall } | undefined {
  let [streamed, polled]: [readonly Fields[], readonly Fields[]] = [begun, []];
  let last: HttpCall | undefined;
  for (const call of later) {
    const payloads = answerOf(call, codecs);
    const { objects } = payloads;
    if (!objects.some(dialect.fitsAnswer)) continue;
    // A stream goes on from where the last one broke off, and each poll has all that the one before it had.
    [streamed, polled] = payloads.streamed ? [[...streamed, ...objects], []] : [streamed, objects];
    last = call;
    if (dialect.answer(objects).stop) break;
  }
  return last && { answer: dialect.answer([...streamed, ...polled]), last };
}

/** Bedrock's InvokeModel leaves the body to the model's own API, and names the tier in a header. */
function withTier(answer: Answer, { response }: HttpCall): Answer {
  const header = (name: string): string | undefined => headerValue(response?.headers ?? [], `x-amzn-bedrock-${name}`);
  const tier = header("performanceconfig-latency") === "optimized" ? "optimized" : header("service-tier");
  return tier && answer.bill ? { ...answer, bill: { ...answer.bill, tier } } : answer;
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
