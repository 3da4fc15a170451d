import { CodeInstancesError } from "../model/errors.ts";
import { shortened } from "../model/wording.ts";
import { findProtocol } from "./protocols.ts";

/**
 * The features that this release has, of those that a run can require. A feature belongs here if a release without it
 * would replay the run wrongly. A run that uses one must name it in `requires`, and docs/format.md must list it.
 * Each protocol is a feature too, by its own name.
 */
export const FEATURES: ReadonlySet<string> = new Set(["workspace", "scope"]);

const MOST_NAMED = 8;

/** The error for a file that requires features which this release lacks, or undefined if it has them all. */
export function missingFeatureError(name: string, requires: readonly string[] = []): CodeInstancesError | undefined {
  const missing = [...new Set(requires)].filter((feature) => !FEATURES.has(feature) && !findProtocol(feature));
  if (missing.length === 0) return undefined;
  const named = missing.slice(0, MOST_NAMED).map((feature) => JSON.stringify(shortened(feature, 60)));
  const more = missing.length > MOST_NAMED ? ` and ${missing.length - MOST_NAMED} more` : "";
  const features = `${missing.length === 1 ? "feature" : "features"} ${named.join(", ")}${more}`;
  const message = `${name} requires the ${features}, which this release lacks: upgrade codeinstances`;
  return new CodeInstancesError("version", message);
}

/** What a run's calls require, for something that is made of those and has none of its files. */
export function requiresForCalls({ requires }: { readonly requires?: readonly string[] }): string[] | undefined {
  return combinedRequires({ requires: requires?.filter((feature) => feature !== "workspace") });
}

/** What a run requires that is made from these runs. Undefined if that is nothing. */
export function combinedRequires(
  ...starts: readonly { readonly requires?: readonly string[] }[]
): string[] | undefined {
  const features = new Set(starts.flatMap(({ requires = [] }) => requires));
  return features.size > 0 ? [...features] : undefined;
}
