/** Undefined leaves the attribute out. A number is an integer unless it is wrapped. */
export type AttributeValue = string | number | boolean | readonly string[] | { readonly double: number } | undefined;

export type Attributes = Readonly<Record<string, AttributeValue>>;

export interface Span {
  /** Unique within the run, and the same in every export of it. */
  readonly label: string;
  readonly name: string;
  readonly kind: "internal" | "server" | "client";
  /** Milliseconds into the run. */
  readonly start: number;
  readonly end: number;
  readonly attributes: Attributes;
  readonly error?: SpanError;
}

export interface SpanError {
  readonly type: string;
  readonly message?: string;
}

export interface Trace {
  readonly id: string;
  readonly startedAt: number;
  spanId(label: string): string;
}

export const ROOT_LABEL = "run";

const KINDS = { internal: 1, server: 2, client: 3 } as const;
const STATUS_ERROR = 2;

/** OTLP's JSON has ids in hex, enums as numbers, and 64-bit integers as decimal strings. */
export function encodeSpan({ label, name, kind, start, end, attributes, error }: Span, trace: Trace): unknown {
  const nanoseconds = (time: number): string =>
    String(BigInt(Math.round(trace.startedAt)) * 1_000_000n + BigInt(Math.round(time * 1000)) * 1000n);
  return {
    traceId: trace.id,
    spanId: trace.spanId(label),
    parentSpanId: label === ROOT_LABEL ? undefined : trace.spanId(ROOT_LABEL),
    name,
    kind: KINDS[kind],
    startTimeUnixNano: nanoseconds(start),
    endTimeUnixNano: nanoseconds(Math.max(start, end)),
    attributes: encodeAttributes({ ...attributes, "error.type": error?.type }),
    status: error ? { code: STATUS_ERROR, message: error.message } : {},
  };
}

export function encodeAttributes(attributes: Attributes): unknown[] {
  return Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : [{ key, value: encodeValue(value) }],
  );
}

function encodeValue(value: NonNullable<AttributeValue>): unknown {
  if (typeof value === "string") return { stringValue: value };
  if (typeof value === "boolean") return { boolValue: value };
  if (typeof value === "number")
    return Number.isSafeInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  return "double" in value ? { doubleValue: value.double } : { arrayValue: { values: value.map(encodeValue) } };
}
