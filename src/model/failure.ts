import { messageOf } from "./errors.ts";

export const FAILURE_REASONS = [
  // No connection was made.
  "refused",
  "unreachable",
  "unresolved",
  "timeout",
  "certificate",
  "tls",
  // A connection ended too soon: in good order, by a reset, or with bytes that weren't the protocol.
  "closed",
  "reset",
  "protocol",
] as const;

export type FailureReason = (typeof FAILURE_REASONS)[number];

export interface Failure {
  readonly reason: FailureReason;
  readonly message: string;
}

export const CLOSED: Failure = { reason: "closed", message: "the connection was closed" };

export class NetworkError extends Error {
  override readonly name = "NetworkError";
  readonly reason: FailureReason;

  constructor(reason: FailureReason, message: string, options?: ErrorOptions) {
    super(message, options);
    this.reason = reason;
  }
}

export function failureOf(error: unknown): Failure {
  return { reason: error instanceof NetworkError ? error.reason : "reset", message: messageOf(error) };
}
