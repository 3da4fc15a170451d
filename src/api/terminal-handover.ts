import type { Spelling } from "../model/errors.ts";
import type { ProgramControl } from "../model/processes.ts";
import type { Isolation } from "./isolation.ts";

/** What the command line gives a job beyond the public options, because it owns its terminal and its process. */
export interface TerminalHandover {
  /** Which of our own streams shows the program's stdout. */
  readonly echo: "stdout" | "stderr" | "nowhere";
  /** For a program that is run again. `fallback` gives it our own stdin if the recording has none. */
  readonly stdin?: "recorded" | "fallback" | "inherit";
  /** Given the program once it runs, so that signals can be passed on to it. */
  onStart?(control: ProgramControl): void;
  /** Told before the recorded command is run. `directory` is set if that isn't the current one. */
  onStoredCommand?(command: readonly string[], directory: string | undefined): void;
  /** Ends a job of many runs early. Unlike after `signal`, the job resolves to what it has so far. */
  readonly stop?: AbortSignal;
  /** The command line isolates itself before it calls the job. */
  readonly isolation?: Isolation;
  /** For errors that are part of a result. */
  readonly spelling?: Spelling;
}
