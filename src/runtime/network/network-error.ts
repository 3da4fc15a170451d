import { messageOf } from "../../model/errors.ts";
import { type FailureReason, NetworkError } from "../../model/failure.ts";
import { errorCode } from "../error-code.ts";

const REASONS: Readonly<Record<string, FailureReason>> = {
  ECONNREFUSED: "refused",
  EHOSTUNREACH: "unreachable",
  ENETUNREACH: "unreachable",
  EADDRNOTAVAIL: "unreachable",
  ENOTFOUND: "unresolved",
  EAI_AGAIN: "unresolved",
  EAI_FAIL: "unresolved",
  ESERVFAIL: "unresolved",
  ETIMEDOUT: "timeout",
  ECONNRESET: "reset",
  EPIPE: "reset",
};

/** Each runtime words the same failure its own way; this gives them one vocabulary. */
export function networkError(thrown: unknown, fallback: FailureReason): NetworkError {
  // A name with several addresses fails once for each.
  const error: unknown = thrown instanceof AggregateError ? thrown.errors.at(-1) : thrown;
  const code = errorCode(error);
  const message = messageOf(error).split("\n")[0] || code;
  const untrusted = fallback === "tls" && /cert|self.signed|UNABLE_TO_|issuer/i.test(`${code} ${message}`);
  const syscall = error instanceof Error && "syscall" in error ? error.syscall : undefined;
  const reason = syscall === "getaddrinfo" ? "unresolved" : untrusted ? "certificate" : (REASONS[code] ?? fallback);
  return new NetworkError(reason, message, { cause: thrown });
}
