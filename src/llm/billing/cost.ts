import {
  calcPrice,
  findProvider,
  type MatchLogic,
  type ModelInfo,
  type PriceCalculation,
} from "@pydantic/genai-prices";
import type { Counts } from "./bill.ts";

/** Where, when and at which tier a model was used. */
export interface Sale {
  readonly url: string;
  readonly when: Date;
  readonly tier: string | undefined;
}

/** US dollars at the list prices of the time, or why there is no such figure. */
export type Price = number | { readonly unknown: string };

/** What sets a release of a model apart from its name: a date, a revision, or Bedrock's version. */
const RELEASE = /(?:[-@](?:20\d\d-?\d\d-?\d\d|\d\d-\d\d|\d\d-20\d\d|\d{4}|00\d|latest|preview|v\d+(?::\d+)?)|:\d+)$/;
/** Bedrock's inference profiles, and the maker that follows. */
const BEDROCK_PREFIX = /^(?:(?:global|regional|us-gov|us|eu|apac|jp|au|ca)\.)?[a-z]+\.(?=[a-z])/;
/** Models that only their maker can run, so that a gateway must pay the maker's price. Open weights have any price. */
const CLOSED_MODEL =
  /^(?:(?:openai|anthropic|google|x-ai)\/)?(?:gpt-(?!oss)|o\d|chatgpt|codex|whisper-1|claude|gemini|grok)/;
const STANDARD_TIER = /^(?:default|standard|auto|on_demand|.*unspecified)$/;
/** The library takes these for free, or for a cheaper kind, where a model has no price for them. */
const EXTRAS = [
  ["web_searches", "web_searches_kcount", "web searches"],
  ["storage_searches", "storage_searches_kcount", "file searches"],
  ["cache_write_1h_tokens", "cache_write_1h_mtok", "one-hour cache writes"],
] as const;

export function isBedrockName(model: string): boolean {
  return BEDROCK_PREFIX.test(tableName(model));
}

/** Uses only the table that the library bundles. It would download another only if `updatePrices` were called. */
export function priceOf(model: string, counts: Counts, { url, when, tier: word }: Sale): Price {
  const name = tableName(model);
  const seller = sellerOf(url, name);
  if (!seller) return { unknown: `the seller of ${model} isn't in the price table` };
  const tier = word === undefined || STANDARD_TIER.test(word.toLowerCase()) ? undefined : word.toLowerCase();
  let price: PriceCalculation | null;
  try {
    const priceContext = tier === undefined ? {} : { priceContext: { service_tier: tier } };
    price = calcPrice({ ...counts }, name, { timestamp: when, providerId: seller, ...priceContext });
  } catch {
    return { unknown: "the token counts contradict each other, or lack a detail" };
  }
  if (!price || !isNamed(price.model, name) || !coversUse(price, counts)) {
    return { unknown: `${model} isn't in the price table` };
  }
  if (tier !== undefined && !hasTier(price, tier, when))
    return { unknown: `the ${tier} tier isn't in the price table` };
  const { model_price: rates, total_price: dollars } = price;
  const lacking = EXTRAS.find(([count, rate]) => counts[count] && rates[rate] === undefined);
  return lacking ? { unknown: `this model's ${lacking[2]} aren't in the price table` } : dollars;
}

function tableName(model: string): string {
  return model.toLowerCase().replace(/^(?:models|arn:.*)\//, "");
}

/** By the address, or behind an unknown one by the model's name. */
function sellerOf(url: string, name: string): string | undefined {
  const known = findProvider({ providerApiUrl: url.replace(/^wss:/, "https:").replace(/:443(?=\/|$)/, "") });
  if (known) return known.id;
  if (BEDROCK_PREFIX.test(name)) return "aws";
  if (!CLOSED_MODEL.test(name)) return undefined;
  return name.includes("/") ? "openrouter" : (findProvider({ modelId: name })?.id ?? "openai");
}

/** Some models are listed without a price, or with one in another unit than they were counted in. */
function coversUse({ model_price }: PriceCalculation, counts: Counts): boolean {
  return (counts.audio_seconds === undefined ? "input_mtok" : "audio_hours") in model_price;
}

/** For a tier that it doesn't list, or a model that it borrows from another seller, the library gives the standard price. */
function hasTier({ provider, model }: PriceCalculation, tier: string, when: Date): boolean {
  const variants = provider.models.includes(model) ? (model.price_variants ?? []) : [];
  return variants.some(
    ({ when: { service_tier }, constraint }) =>
      service_tier === tier && (constraint?.type !== "start_date" || when >= new Date(constraint.start_date)),
  );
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
