import type { Conversation } from "../../model/conversation.ts";
import type { Draft } from "../dialect.ts";
import type { Bill } from "./bill.ts";
import { isBedrockName, type Price, priceOf, type Sale } from "./cost.ts";
import { countsOf, usageOf } from "./usage.ts";

/** Gives a turn its token counts and its cost. Importing this loads the price table, so only a model's turn does. */
export function settle({ bill, ...turn }: Draft, url: string, when: Date): Conversation {
  const reply = { ...turn.reply, usage: usageOf(bill?.meters.map(countsOf) ?? []) };
  const price = bill && priceOfTurn(reply, bill, { url, when, tier: bill.tier });
  if (typeof price === "number") return { ...turn, reply, cost: price };
  return { ...turn, reply, cost: undefined, ...(price && { whyUnpriced: price.unknown }) };
}

/** Undefined if there is nothing to pay for, as when the request was refused. */
function priceOfTurn(reply: Conversation["reply"], bill: Bill, sale: Sale): Price | undefined {
  const { provider, usage, blocks, stop, error, requestedModel } = reply;
  if (!usage) return blocks.length > 0 ? { unknown: "the answer has no token counts" } : undefined;
  if (provider === "ollama") return { unknown: "Ollama has no price for a token" };
  if (error !== undefined && !stop) return { unknown: "the answer stops before its final token counts" };
  if (bill.unlisted) return { unknown: `${bill.unlisted} isn't in the price table` };
  // Bedrock prices by its own name for a model, and an answer in the maker's form has the maker's name.
  const own = requestedModel !== undefined && isBedrockName(requestedModel) ? requestedModel : reply.model;
  let total = 0;
  for (const meter of [...bill.meters, ...(bill.fees ?? [])]) {
    const model = meter.model === undefined || meter.model === reply.model ? own : meter.model;
    const price = model === undefined ? { unknown: "no model is named" } : priceOf(model, countsOf(meter), sale);
    if (typeof price !== "number") return price;
    total += price;
  }
  return total;
}
