import { extractUsage, findProvider, type Provider } from "@pydantic/genai-prices";
import type { Usage } from "../../model/conversation.ts";
import { present } from "../blocks.ts";
import { countOf } from "../fields.ts";
import type { Counts, Meter, UsageShape } from "./bill.ts";

const EXTRACTORS: Record<UsageShape, Provider> = {
  chat: extractorOf("openai", "chat"),
  responses: extractorOf("openai", "responses"),
  realtime: extractorOf("openai", "realtime"),
  anthropic: extractorOf("anthropic", "default"),
  gemini: extractorOf("google", "default"),
  bedrock: extractorOf("aws", "default"),
  perplexity: extractorOf("perplexity", "default"),
};

/** The library's extractor, made to take the bare usage object, and one of which a compatible server left parts out. */
function extractorOf(providerId: string, flavor: string): Provider {
  const extractors = (findProvider({ providerId })?.extractors ?? [])
    .filter(({ api_flavor }) => api_flavor === flavor)
    .map(({ mappings }) => ({
      api_flavor: "default",
      root: "usage",
      model_path: "model",
      mappings: mappings.map((mapping) => ({ ...mapping, required: false })),
    }));
  return { id: providerId, name: providerId, api_pattern: "", models: [], extractors };
}

/** Only whole counts: one that is no count is taken for a missing one. */
export function countsOf({ usage, counts = {} }: Meter): Counts {
  const whole = Object.entries(usage ? extracted(usage) : {}).filter(([, count]) => countOf(count) !== undefined);
  return { ...Object.fromEntries(whole), ...present(counts) };
}

function extracted({ shape, fields }: NonNullable<Meter["usage"]>): Counts {
  try {
    return extractUsage(EXTRACTORS[shape], { usage: fields }).usage;
  } catch {
    // The object holds no count, or a negative one.
    return {};
  }
}

/** The sum of a turn's passes. Undefined if the provider counted no tokens. */
export function usageOf(passes: readonly Counts[]): Usage | undefined {
  const sum = (name: string): number | undefined => {
    const counts = passes.flatMap((pass) => pass[name] ?? []);
    return counts.length > 0 ? counts.reduce((total, count) => total + count) : undefined;
  };
  const [input, output] = [sum("input_tokens"), sum("output_tokens")];
  if (input === undefined && output === undefined) return undefined;
  const parts = {
    cached: sum("cache_read_tokens"),
    cacheWritten: sum("cache_write_tokens"),
    cacheWrittenForHour: sum("cache_write_1h_tokens"),
    reasoning: sum("output_reasoning_tokens"),
  };
  return { input: input ?? 0, output: output ?? 0, ...present(parts) };
}
