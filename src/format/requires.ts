import * as v from "valibot";
import type { CodeInstancesError } from "../model/errors.ts";
import { missingFeatureError } from "../protocols/features.ts";
import type { Frame } from "./frame.ts";

export const REQUIRES: v.GenericSchema<string[] | undefined> = v.optional(v.array(v.string()));

/**
 * The error for a `start` frame that requires features which this release lacks. Ask before checking the frame's other
 * fields, since a feature may allow values there that would otherwise look like damage.
 */
export function unmetRequirements(name: string, frame: Frame): CodeInstancesError | undefined {
  const { kind, requires } = frame;
  return kind === "start" && v.is(REQUIRES, requires) ? missingFeatureError(name, requires) : undefined;
}
