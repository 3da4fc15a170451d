import type { Codecs } from "../../model/codecs.ts";
import { CodeInstancesError } from "../../model/errors.ts";

const BUDGET_MIB = 1024;
const SMALL_BODY = 2 ** 20;

/** The whole file is refused, where another limit only leaves one body undecoded. */
export class OverBudget extends CodeInstancesError {}

/** Codecs for the bodies of one file. A small file can hold thousands that are each just within their own limit. */
export function withUnpackingBudget(codecs: Codecs, name: string): Codecs {
  let left = BUDGET_MIB * 2 ** 20;
  const attempt: Codecs["decompress"] = (compression, bytes, options) => {
    if (left < 0) throw new OverBudget("limit", `the bodies in ${name} unpack to more than ${BUDGET_MIB} MiB in all`);
    return codecs.decompress(compression, bytes, options);
  };
  const decompress: Codecs["decompress"] = (compression, bytes, options) => {
    try {
      const small = attempt(compression, bytes, { ...options, maxSize: Math.min(SMALL_BODY, options.maxSize) });
      left -= small.length;
      return small;
    } catch (error) {
      if (!(error instanceof CodeInstancesError && error.code === "limit")) throw error;
    }
    // A failure doesn't say how far it got, so a large body that fails costs all that it was allowed.
    let cost = options.maxSize;
    try {
      const large = attempt(compression, bytes, options);
      cost = large.length;
      return large;
    } finally {
      left -= cost;
    }
  };
  return { ...codecs, decompress };
}
