import type { Usage } from "../model/conversation.ts";
import { present } from "./blocks.ts";
import { countOf } from "./fields.ts";

interface Counts {
  /** Added up, since some providers count cached or reasoning tokens apart. */
  readonly input: readonly unknown[];
  readonly output: readonly unknown[];
  readonly cached?: unknown;
  readonly cacheWritten?: unknown;
  readonly reasoning?: unknown;
}

/** Undefined if the provider counted nothing. */
export function usageOf({ input, output, cached, cacheWritten, reasoning }: Counts): Usage | undefined {
  if ([...input, ...output].every((count) => countOf(count) === undefined)) return undefined;
  const parts = { cached: countOf(cached), cacheWritten: countOf(cacheWritten), reasoning: countOf(reasoning) };
  return { input: sum(input), output: sum(output), ...present(parts) };
}

function sum(counts: readonly unknown[]): number {
  return counts.reduce<number>((total, count) => total + (countOf(count) ?? 0), 0);
}
