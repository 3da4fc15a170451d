import type { HttpCall } from "../model/run.ts";
import { modelInPath } from "./dialect.ts";
import { countOf, fieldsOf, isFields, stringOf } from "./fields.ts";
import { withinLimits } from "./payloads.ts";
import type { RequestObjects } from "./request-objects.ts";

/** How a model was asked to answer. Each is undefined unless the request says it. */
export interface RequestSettings {
  readonly model: string | undefined;
  readonly conversation: string | undefined;
  readonly isStreamed: boolean;
  readonly maxTokens: number | undefined;
  readonly choices: number | undefined;
  readonly seed: number | undefined;
  readonly temperature: number | undefined;
  readonly topP: number | undefined;
  readonly topK: number | undefined;
  readonly frequencyPenalty: number | undefined;
  readonly presencePenalty: number | undefined;
  readonly stopSequences: readonly string[];
  readonly output: "text" | "json" | "image" | "speech" | undefined;
  readonly serviceTier: string | undefined;
}

/** Gemini's, Vertex's and Bedrock's. */
const MODEL_IN_PATH = /\/(?:models\/(?=[^/]+:\w+$)|model\/)(.+?)(?::\w+|\/(?:converse|invoke)[\w-]*)$/;
const STREAMING_PATH = /:stream\w+$|-stream$/;

/** Providers have much the same names for these, in either spelling, at the top or in one object of settings. */
export function requestSettings(call: HttpCall, requests: RequestObjects): RequestSettings | undefined {
  const { url } = call.request;
  const outer = withinLimits(() => requests.of(call));
  if (!outer) return undefined;
  // Google's Code Assist wraps a request of Gemini's.
  const body = { ...outer, ...fieldsOf(outer.request) };
  const groups = [body, body.generationConfig, body.generation_config, body.inferenceConfig, body.options];
  const plain = (name: string): string => name.replaceAll("_", "").toLowerCase();
  const given = new Map(
    groups.flatMap((group) => Object.entries(fieldsOf(group))).map(([name, value]) => [plain(name), value]),
  );
  const first = (...names: string[]): unknown =>
    names.map((name) => given.get(plain(name))).find((value) => value != null);
  const number = (name: string): number | undefined => [first(name)].find((value) => typeof value === "number");
  const path = url.replace(/[?#].*/s, "");
  const streamsUnasked = /\/api\/(?:chat|generate)$/.test(path) || STREAMING_PATH.test(path);
  return {
    model: modelInPath(path, MODEL_IN_PATH) ?? stringOf(body.model),
    conversation: stringOf(body.conversation) ?? stringOf(fieldsOf(body.conversation).id),
    isStreamed: typeof body.stream === "boolean" ? body.stream : streamsUnasked,
    maxTokens: countOf(first("max_completion_tokens", "max_output_tokens", "max_tokens", "num_predict")),
    choices: countOf(first("n", "candidateCount")),
    seed: number("seed"),
    temperature: number("temperature"),
    topP: number("top_p"),
    topK: number("top_k"),
    frequencyPenalty: number("frequency_penalty"),
    presencePenalty: number("presence_penalty"),
    stopSequences: [first("stop", "stop_sequences")].flat().filter((stop) => typeof stop === "string"),
    output: outputOf(first),
    serviceTier: stringOf(body.service_tier),
  };
}

function outputOf(first: (...names: string[]) => unknown): RequestSettings["output"] {
  const modalities = [first("modalities", "responseModalities")].flat().map((one) => stringOf(one)?.toLowerCase());
  if (modalities.includes("image")) return "image";
  if (modalities.includes("audio")) return "speech";
  const format =
    first("response_format", "responseMimeType", "format") ?? fieldsOf(first("text", "output_config")).format;
  // Ollama takes a bare schema.
  const type = isFields(format) ? (stringOf(format.type) ?? "json") : stringOf(format);
  if (type === undefined) return undefined;
  return /^text/.test(type) ? "text" : /json|object|array/.test(type) ? "json" : undefined;
}
