import { parse } from "lossless-json";
import { type Json, JsonNumber } from "../model/request-view.ts";

/** Whatever walks a parsed value may recurse. */
const MAX_DEPTH = 200;

/** Undefined for text that isn't JSON, nests too deeply, or gives one key two values, which servers read differently. */
export function parseJson(text: string): Json | undefined {
  try {
    const parsed = parse(text.replace(/^\uFEFF/, ""), null, (number) => new JsonNumber(number));
    return toJson(parsed, 0);
  } catch {
    return undefined;
  }
}

function toJson(value: unknown, depth: number): Json {
  if (value === null || typeof value === "string" || typeof value === "boolean" || value instanceof JsonNumber)
    return value;
  if (depth >= MAX_DEPTH) throw new RangeError("nested too deeply");
  if (Array.isArray(value)) return value.map((item) => toJson(item, depth + 1));
  return new Map(Object.entries(value as object).map(([key, item]) => [key, toJson(item, depth + 1)]));
}
