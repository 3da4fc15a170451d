import type { LookupAddress } from "node:dns";
import dns from "node:dns/promises";
import type { LookupFunction } from "node:net";

/** A program connects as soon as it has its addresses. */
const FRESH_MS = 1000;

let latest: { readonly host: string; readonly found: LookupAddress[]; readonly time: number } | undefined;

export async function lookup(host: string): Promise<string[]> {
  const found = host === "" ? [] : await dns.lookup(host, { all: true }).catch(() => []);
  // With both IP versions, a connection's own lookup leaves out the one that this machine can't use.
  const hasOneVersion = new Set(found.map(({ family }) => family)).size === 1;
  latest = hasOneVersion ? { host, found, time: performance.now() } : undefined;
  return [...new Set(found.map(({ address }) => address))];
}

/**
 * For the connection that follows a program's lookup. Without us the program would ask its resolver once, so we don't ask twice.
 * Undefined if this name wasn't just looked up.
 */
export function lookupJustMade(host: string): LookupFunction | undefined {
  if (latest?.host !== host || performance.now() - latest.time > FRESH_MS) return undefined;
  const { found } = latest;
  latest = undefined;
  return (_host, _options, callback) => queueMicrotask(() => callback(null, found));
}
