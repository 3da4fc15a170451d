import type { Usage } from "../model/conversation.ts";
import { present } from "./blocks.ts";
import { countOf } from "./fields.ts";

interface Counts {
  /** Added up, since some providers count cached or reasoning tokens apart. */
  readonly input: readonly unknown[];
  readonly output: readonly unknown[];
  readonly cached?: unknown;
  readonly cacheWritten?: unknown;
  readonly cacheWrittenForHour?: unknown;
  readonly reasoning?: unknown;
}

/** Undefined if the provider counted nothing. */
export function usageOf({ input, output, ...parts }: Counts): Usage | undefined {
  if ([...input, ...output].every((count) => countOf(count) === undefined)) return undefined;
  const counted = Object.fromEntries(Object.entries(parts).map(([name, count]) => [name, countOf(count)]));
  return { input: sum(input), output: sum(output), ...present(counted) };
}

function sum(counts: readonly unknown[]): number {
  return counts.reduce<number>((total, count) => total + (countOf(count) ?? 0), 0);
}
