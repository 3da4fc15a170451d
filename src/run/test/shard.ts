export interface Shard {
  /** From 1. */
  readonly index: number;
  readonly count: number;
}

/** Deals the paths out in sorted order, so that shards are even, and the same whatever order the paths came in. */
export function shardOf(paths: readonly string[], { index, count }: Shard): string[] {
  const plain = (path: string): string => path.replaceAll("\\", "/").replace(/^(?:\.\/)+/, "");
  const sorted = paths.toSorted((a, b) => Number(plain(a) > plain(b)) - Number(plain(a) < plain(b)));
  return sorted.filter((_, at) => at % count === index - 1);
}
