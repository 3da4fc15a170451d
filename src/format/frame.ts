// This entry point of msgpackr loads neither its native add-on nor Node's streams.
import { Packr, RESERVE_START_SPACE, RESET_BUFFER_MODE } from "msgpackr/pack";
import { viewOf } from "../model/bytes.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { isPlainMsgpack, MAX_VALUES } from "./plain-msgpack.ts";

export const LENGTH_SIZE = 4;
export const MAX_PAYLOAD_SIZE = 8 * 1024 * 1024;

export type Fields = Readonly<Record<string, unknown>>;

export interface Frame extends Fields {
  readonly kind: string;
}

const packr = new Packr({ useRecords: false, variableMapSize: true, useToJSON: false, int64AsType: "number" });

export function isMap(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

/** The length, then the payload. Throws rather than make a frame that a reader would refuse. */
export function encodeFrame(frame: Frame): Uint8Array {
  return encodeInMode(frame, 0);
}

/** The same, but the bytes last only until any writer encodes another frame, which takes their memory. */
export function encodeBriefFrame(frame: Frame): Uint8Array {
  return encodeInMode(frame, RESET_BUFFER_MODE);
}

function encodeInMode(frame: Frame, mode: number): Uint8Array {
  const bytes: Uint8Array = packr.pack(frame, mode | RESERVE_START_SPACE | LENGTH_SIZE);
  const length = bytes.length - LENGTH_SIZE;
  if (length > MAX_PAYLOAD_SIZE || (length > MAX_VALUES && !isPlainMsgpack(bytes.subarray(LENGTH_SIZE)))) {
    throw new CodeInstancesError("limit", `a ${frame.kind} event of ${length} bytes is too large to keep`);
  }
  viewOf(bytes).setUint32(0, length);
  return bytes;
}

/** Undefined if the payload isn't a frame. Binary fields are views of the payload. */
export function decodeFrame(payload: Uint8Array): Frame | undefined {
  if (!isPlainMsgpack(payload)) return undefined;
  try {
    const value: unknown = packr.unpack(payload);
    return isMap(value) && typeof value.kind === "string" ? (value as Frame) : undefined;
  } catch {
    return undefined;
  }
}
