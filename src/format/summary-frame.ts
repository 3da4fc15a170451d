import * as v from "valibot";
import { encodeLatin1, equalBytes, viewOf } from "../model/bytes.ts";
import type { ByteSource } from "../model/files.ts";
import type { Summary } from "../model/summary.ts";
import { count, ending, mapOf } from "./field-schemas.ts";
import { decodeFrame, type Frame, LENGTH_SIZE } from "./frame.ts";

const MAX_SIZE = 4096;
/** `kind` comes last, so these bytes just before the seal show that the last frame is a summary. */
const CLOSING = encodeLatin1("\xa4kind\xa7summary");

const finite = v.pipe(v.number(), v.finite());
export const SUMMARY: v.GenericSchema<Summary> = v.object({
  calls: count,
  duration: finite,
  exit: v.optional(v.object(ending)),
  turns: count,
  inputTokens: finite,
  outputTokens: finite,
  cost: v.optional(finite),
  unpriced: v.optional(count),
  oddities: mapOf(count),
});

export function summaryFrame(summary: Summary): Frame {
  // msgpackr would write an undefined value as an extension.
  const fields = Object.entries(summary).filter(([, value]) => value !== undefined);
  return { ...Object.fromEntries(fields), kind: "summary" };
}

export function readSummary(source: ByteSource, sealOffset: number): Summary | undefined {
  const size = Math.min(MAX_SIZE, sealOffset);
  const tail = source.read(sealOffset - size, size);
  if (!equalBytes(tail.subarray(-CLOSING.length), CLOSING)) return undefined;
  const view = viewOf(tail);
  for (let at = tail.length - CLOSING.length - LENGTH_SIZE; at >= 0; at--) {
    if (view.getUint32(at) !== tail.length - at - LENGTH_SIZE) continue;
    const frame = decodeFrame(tail.subarray(at + LENGTH_SIZE));
    if (frame?.kind === "summary" && v.is(SUMMARY, frame)) return frame;
  }
  return undefined;
}
