import type { Reply } from "../../model/conversation.ts";
import { type Call, targetOf } from "../../model/run.ts";

/** The conventions' names for the services that they know. */
const BY_HOST: readonly (readonly [RegExp, string])[] = [
  [/(?:^|[.-])aiplatform\.(?:[\w-]+\.)*googleapis\.com$/, "gcp.vertex_ai"],
  [/^generativelanguage\.googleapis\.com$/, "gcp.gemini"],
  [/(?:^|\.)bedrock-[\w.-]+\.(?:amazonaws\.com(?:\.cn)?|api\.aws)$/, "aws.bedrock"],
  [/\.openai\.azure\.(?:com|us|cn)$/, "azure.ai.openai"],
  [/\.(?:services|inference|models)\.ai\.azure\.com$|\.cognitiveservices\.azure\.com$/, "azure.ai.inference"],
  [/^api\.anthropic\.com$/, "anthropic"],
  [/^api\.cohere\.(?:com|ai)$/, "cohere"],
  [/^api\.deepseek\.com$/, "deepseek"],
  [/^api\.groq\.com$/, "groq"],
  [/\.mistral\.ai$/, "mistral_ai"],
  [/^api\.perplexity\.ai$/, "perplexity"],
  [/\.ml\.cloud\.ibm\.com$/, "ibm.watsonx.ai"],
  [/(?:^|\.)api\.x\.ai$/, "x_ai"],
];

/** `gcp.gen_ai` stands for Google's API at a service that isn't known. */
const BY_SHAPE: Partial<Record<Reply["provider"], string>> = { gemini: "gcp.gen_ai", bedrock: "aws.bedrock" };

/** By the host, or at a gateway by whose API the call has. */
export function providerOf({ request }: Call, { provider }: Reply): string {
  const host = targetOf(request)?.host.toLowerCase() ?? "";
  const named = BY_HOST.find(([pattern]) => pattern.test(host))?.[1];
  // One Azure resource serves both APIs, and the path says which.
  if (named === "azure.ai.inference" && "url" in request && request.url.includes("/openai/")) return "azure.ai.openai";
  return named ?? BY_SHAPE[provider] ?? provider;
}

export function operationOf({ provider, api }: Reply): string {
  if (provider === "gemini") return "generate_content";
  return api === "generate" ? "text_completion" : "chat";
}
