import { type Header, headerValue } from "../../model/http.ts";
import { contentEncodings } from "../../wire/content-encoding.ts";

const MOST_LISTED = 8;

/** What becomes of a call whose answer isn't all there. */
export const BREAKS_OFF = "so a replay breaks off that answer and diverges";

/** A file has only the first `saved` bytes of a body. */
export interface Shortfall {
  readonly saved: number;
  /** Absent if the file doesn't say. */
  readonly whole?: number;
}

/**
 * `Content-Length`, or 0 if it is absent or counts compressed bytes. It does hold for a `body` that was saved in its
 * gzip.
 */
export function statedLength(headers: readonly Header[], body?: Uint8Array): number {
  const isAsSent = contentEncodings(headers).length === 0 || (body?.[0] === 0x1f && body[1] === 0x8b);
  const written = headerValue(headers, "content-length") ?? "";
  return isAsSent && /^\d{1,15}$/.test(written) ? Number(written) : 0;
}

/**
 * Names the calls that `lackOf` finds something missing from, such as `calls 2 (has 7 of 90 bytes), 5`. Undefined if there are
 * none. The calls are numbered in the order given.
 */
export function callsLacking<Call>(
  calls: readonly Call[],
  lackOf: (call: Call) => Shortfall | boolean | undefined,
): string | undefined {
  const names = calls.flatMap((call, index) => {
    const lack = lackOf(call);
    if (!lack) return [];
    return lack === true || !lack.whole
      ? [`${index + 1}`]
      : [`${index + 1} (has ${lack.saved} of ${lack.whole} bytes)`];
  });
  return names.length > 0 ? `${names.length === 1 ? "call" : "calls"} ${listed(names)}` : undefined;
}

export function listed(items: readonly string[]): string {
  const rest = items.length - MOST_LISTED;
  return `${items.slice(0, MOST_LISTED).join(", ")}${rest > 0 ? ` and ${rest} more` : ""}`;
}
