import type { Spelling } from "../model/errors.ts";
import type { RerunSettings } from "../run/settings.ts";
import type { Isolation } from "./isolation.ts";

/** What the command line gives a job beyond the public options, because it owns its terminal and its process. */
export interface TerminalHandover
  extends Pick<RerunSettings, "echo" | "stdin" | "onStart" | "onFiles" | "interrupted" | "onStoredCommand"> {
  /** Ends a job of many runs early. Unlike after `signal`, the job resolves to what it has so far. */
  readonly stop?: AbortSignal;
  /** The command line isolates itself before it calls the job. */
  readonly isolation?: Isolation;
  /** For errors that are part of a result. */
  readonly spelling?: Spelling;
}
