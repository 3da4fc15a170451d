import { normalize } from "pathe";
import { fileNameOf } from "../../model/paths.ts";
import type { Shard } from "../../model/test-result.ts";

/**
 * Deals files out in sorted order, so that shards are even, and the same whatever order they came in. A `stored` run goes
 * by its id, since the store may have grown by the time that another machine lists it.
 */
export function shardOf(
  paths: readonly string[],
  { index, count }: Shard,
  stored?: ReadonlyMap<string, unknown>,
): string[] {
  const numberOf = (address: string): number => Number.parseInt(fileNameOf(address).slice(0, 8), 16);
  const byId = paths.filter((path) => stored?.has(path) && numberOf(path) % count === index - 1);
  // With one kind of slash and no `./`, every system sorts them alike.
  const keyed = paths.filter((path) => !stored?.has(path)).map((path) => ({ path, key: normalize(path) }));
  const sorted = keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ path }) => path);
  return [...sorted.filter((_, at) => at % count === index - 1), ...byId];
}
