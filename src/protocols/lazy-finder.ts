import type { CallHead } from "../model/call-head.ts";
import type { Call } from "../model/run.ts";
import type { CallFinder, FinderSettings } from "./answering.ts";

/** Most runs have no calls of most protocols, and shouldn't pay for loading their finders. */
export async function lazyFinder<Head extends CallHead>(
  calls: readonly Call[],
  settings: FinderSettings,
  load: () => Promise<CallFinder<Head>>,
): Promise<CallFinder<Head>> {
  if (calls.length > 0) return load();
  return {
    identify: async (exchange, then) => (await load()).identify(exchange, then),
    idleRules: () => settings.ignore?.filter(({ inOutput, inFiles }) => !inOutput && !inFiles) ?? [],
  };
}
