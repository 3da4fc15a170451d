import { normalize } from "pathe";
import type { Shard } from "../../model/test-result.ts";

/** Deals the paths out in sorted order, so that shards are even, and the same whatever order the paths came in. */
export function shardOf(paths: readonly string[], { index, count }: Shard): string[] {
  // With one kind of slash and no `./`, every system sorts them alike.
  const keyed = paths.map((path) => ({ path, key: normalize(path) }));
  const sorted = keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ path }) => path);
  return sorted.filter((_, at) => at % count === index - 1);
}
