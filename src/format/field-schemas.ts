// Schemas that several kinds of frame share. They are only used to check: what is kept is the input, not their output.
import * as v from "valibot";
import { isCount, isMap } from "./frame.ts";

export const count: v.GenericSchema<number> = v.custom<number>(isCount);
export const integer: v.GenericSchema<number> = v.pipe(v.number(), v.safeInteger());
const within = (limit: number): v.GenericSchema<number> =>
  v.custom((value) => typeof value === "number" && Math.abs(value) <= limit);
/** A `Date` can hold their sum. */
export const [date, time] = [within(7e15), within(1e15)];
/** In a file this is a block, which the block store checks. */
export const bytes = v.nonOptional(v.unknown());
export const rest = v.optional(count);

/** How a program ended, in the `exit` frame and in the summary. */
export const ending = {
  code: v.nullable(integer),
  signal: v.nullable(v.string()),
  outcome: v.optional(v.string()),
  timedOut: v.boolean(),
  stopped: v.optional(v.boolean()),
};

/** `v.record` won't do: it takes an array for a map, and skips a key such as `constructor`, which can name a variable. */
export function mapOf<Value>(schema: v.GenericSchema<Value>): v.GenericSchema<Readonly<Record<string, Value>>> {
  return v.custom((map) => isMap(map) && Object.values(map).every((value) => v.is(schema, value)));
}
