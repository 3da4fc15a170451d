import { expect, test } from "bun:test";
import { loadPricer } from "../../src/llm/cost.ts";
import type { Reply } from "../../src/model/conversation.ts";

const pricer = await loadPricer();
const usage = { input: 100_000, output: 10_000 };
const price = (reply: Partial<Reply>, when = "2025-10-01") =>
  pricer({ provider: "openai", model: "gpt-4o", usage, ...reply } as Reply, new Date(when));

test.each([
  ["gpt-4o-2024-08-06", 0.35],
  ["openai/gpt-4o", 0.35],
  ["claude-sonnet-4-20250514", 0.45],
  ["anthropic.claude-3-5-sonnet-20241022-v2:0", 0.45],
  ["models/gemini-2.5-pro", 0.225],
])("prices %s", (model, dollars) => expect(price({ model })).toBeCloseTo(dollars, 6));

test("prices cache reads and writes as such", () => {
  const usage = { input: 100_000, output: 0, cached: 50_000, cacheWritten: 30_000, cacheWrittenForHour: 10_000 };
  const dollars = 0.02 * 3 + 0.05 * 0.3 + 0.02 * 3.75 + 0.01 * 6;
  expect(price({ model: "claude-sonnet-4-20250514", usage })).toBeCloseTo(dollars, 6);
});

test("uses the prices of the time", () => {
  expect([price({ model: "o3" }, "2025-05-01"), price({ model: "o3" })].map((dollars) => dollars?.toFixed(2))).toEqual([
    "1.40",
    "0.28",
  ]);
});

test.each<Partial<Reply>>([
  ...[
    "stand-in",
    "claude-sonnet-4-99",
    "gemini-2.5-pro-ultra",
    "deepseek-r1:8b",
    "meta-llama/Llama-3.1-8B-Instruct",
    undefined,
  ].map((model) => ({ model })),
  { provider: "ollama" },
  { usage: undefined },
  { usage: { ...usage, cached: 200_000 } },
])("has no price for %j", (reply) => expect(price(reply)).toBeUndefined());
