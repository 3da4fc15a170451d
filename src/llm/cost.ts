import type { MatchLogic, ModelInfo } from "@pydantic/genai-prices";
import type { Reply } from "../model/conversation.ts";

/** An estimate in US dollars, at the list prices of the time. */
export type Pricer = (reply: Reply, when: Date) => number | undefined;

/** What sets a release of a model apart from its name: a date, a revision, or Bedrock's version. */
const RELEASE = /(?:[-@](?:20\d\d-?\d\d-?\d\d|\d\d-\d\d|\d\d-20\d\d|\d{4}|00\d|latest|preview|v\d+(?::\d+)?)|:\d+)$/;
/** Bedrock's inference profiles, and the maker that follows. */
const BEDROCK_PREFIX = /^(?:(?:global|regional|us-gov|us|eu|apac|jp|au|ca)\.)?[a-z]+\.(?=[a-z])/;

/** Open weights under their Hugging Face name, which anyone may serve at any price. Routers use lower case. */
const HUB_NAME = /^[\w.-]+\/.*[A-Z]/;

/** Uses only the table that the library bundles. */
export async function loadPricer(): Promise<Pricer> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  return ({ provider, model, usage }, timestamp) => {
    if (provider === "ollama" || model === undefined || usage === undefined) return undefined;
    if (HUB_NAME.test(model)) return undefined;
    const name = model.toLowerCase().replace(/^(?:models|arn:.*)\//, "");
    const providerId = sellerOf(provider, name);
    const tokens = {
      input_tokens: usage.input,
      output_tokens: usage.output,
      cache_read_tokens: usage.cached ?? 0,
      cache_write_tokens: usage.cacheWritten ?? 0,
      cache_write_1h_tokens: usage.cacheWrittenForHour ?? 0,
    };
    try {
      const price = calcPrice(tokens, name, { timestamp, ...(providerId && { providerId }) });
      return price && isNamed(price.model, name) && "input_mtok" in price.model_price ? price.total_price : undefined;
    } catch {
      // The counts contradict each other, such as more cached tokens than input.
      return undefined;
    }
  };
}

/** Undefined for the model's maker, which the library tells from the name. */
function sellerOf(provider: Reply["provider"], name: string): string | undefined {
  if (provider === "bedrock" || BEDROCK_PREFIX.test(name)) return "aws";
  return name.includes("/") ? "openrouter" : undefined;
}

/** The table also matches by prefix and substring, which would price a new or local model as an older namesake. */
function isNamed({ id, match }: ModelInfo, name: string): boolean {
  return [id, ...namesIn(match)].some((known) => stemOf(known) === stemOf(name));
}

function namesIn(match: MatchLogic): string[] {
  if ("or" in match) return match.or.flatMap(namesIn);
  return "and" in match || "regex" in match ? [] : Object.values(match);
}

function stemOf(name: string): string {
  let stem = name.toLowerCase().replace(BEDROCK_PREFIX, "");
  while (RELEASE.test(stem)) stem = stem.replace(RELEASE, "");
  return stem;
}
