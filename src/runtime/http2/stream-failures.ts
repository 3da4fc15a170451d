// A recording keeps a failure's reason and message. The messages here say enough to cause the same failure again.
import type { FailurePart } from "../../model/exchange.ts";
import type { Failure } from "../../model/failure.ts";

/** RFC 9113, section 7, in the order of their numbers. */
const ERROR_CODES = [
  "NO_ERROR",
  "PROTOCOL_ERROR",
  "INTERNAL_ERROR",
  "FLOW_CONTROL_ERROR",
  "SETTINGS_TIMEOUT",
  "STREAM_CLOSED",
  "FRAME_SIZE_ERROR",
  "REFUSED_STREAM",
  "CANCEL",
  "COMPRESSION_ERROR",
  "CONNECT_ERROR",
  "ENHANCE_YOUR_CALM",
  "INADEQUATE_SECURITY",
  "HTTP_1_1_REQUIRED",
];

const RESET = "the stream was reset with ";
const LOST = "the HTTP/2 connection was lost";

export function streamReset(code: number): FailurePart {
  return { kind: "failure", reason: "reset", message: RESET + (ERROR_CODES[code] ?? "INTERNAL_ERROR") };
}

export function resetCodeOf({ message }: Failure): number | undefined {
  const code = ERROR_CODES.findIndex((name) => message === RESET + name);
  return code < 0 ? undefined : code;
}

export function connectionLost({ reason }: Failure): FailurePart {
  return { kind: "failure", reason, message: LOST };
}

export function isConnectionLost({ message }: Failure): boolean {
  return message === LOST;
}
