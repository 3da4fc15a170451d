import { equalBytes, viewOf } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import type { StartEvent } from "../model/events.ts";
import type { ByteSource } from "../model/files.ts";
import type { Summary } from "../model/summary.ts";
import { eventFields } from "./event-fields.ts";
import { decodeFrame, LENGTH_SIZE, MAX_PAYLOAD_SIZE } from "./frame.ts";
import { HEADER, READABLE_HEADERS } from "./header.ts";
import { bytesSource } from "./reader.ts";
import { unmetRequirements } from "./requires.ts";
import { findSeal, idOf } from "./seal.ts";
import { readSummary } from "./summary-frame.ts";

/** Up to this size, checking the id costs about as much as opening the file. */
const MAX_CHECKED_SIZE = 256 * 1024;

export interface Glance {
  readonly id: string | undefined;
  readonly start: StartEvent;
  readonly summary: Summary;
}

/** Reads only the two ends of a file. Undefined unless both are in order: a full read then has the answer, or the cause. */
export function glance(file: ByteSource, codecs: Codecs): Glance | undefined {
  const isSmall = file.size <= MAX_CHECKED_SIZE;
  const source = isSmall ? bytesSource(file.read(0, file.size)) : file;
  const seal = findSeal(source);
  const summary = seal && readSummary(source, seal.offset);
  const start = summary && readStart(source);
  if (!seal || !summary || !start) return undefined;
  if (isSmall && idOf(codecs.sha256().update(source.read(0, seal.offset))) !== seal.id) return undefined;
  return { id: seal.id, start, summary };
}

/** Undefined unless the file begins in order. */
export function readStart(source: ByteSource): StartEvent | undefined {
  const opening = source.read(0, HEADER.length + LENGTH_SIZE);
  if (!READABLE_HEADERS.some((header) => equalBytes(opening.subarray(0, -LENGTH_SIZE), header))) return undefined;
  const length = viewOf(opening).getUint32(HEADER.length);
  const frame = length <= MAX_PAYLOAD_SIZE ? decodeFrame(source.read(opening.length, length)) : undefined;
  if (frame?.kind !== "start" || unmetRequirements("the file", frame)) return undefined;
  const fields = eventFields("start", frame);
  return typeof fields === "string" ? undefined : ({ ...fields, kind: "start" } as StartEvent);
}
