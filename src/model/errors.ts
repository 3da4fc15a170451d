export type ErrorCode =
  /** An option or argument is wrong. */
  | "usage"
  /** A file can't be opened, read or written. */
  | "file"
  /** A file isn't an instance. */
  | "foreign"
  /** An instance was changed after it was written. */
  | "damaged"
  /** An instance has a newer format version than this release reads, or requires a feature that it lacks. */
  | "version"
  /** Input is past one of the limits in docs/limits.md. */
  | "limit"
  /** The program can't be started. */
  | "start";

/** A failure that the user can act on. Its message is one line that names the cause. */
export class CodeInstancesError extends Error {
  override readonly name = "CodeInstancesError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
