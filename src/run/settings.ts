// Options as a job that starts a program gets them, beside those of its session. api/options describes the public ones.

import type { Spelling } from "../model/errors.ts";
import type { TemporaryFolder } from "../model/files.ts";
import type { Header } from "../model/http.ts";
import type { ProgramControl, ProgramOptions } from "../model/processes.ts";
import type { Expectation, TestResult } from "../model/test-result.ts";
import type { Progress } from "../model/watch.ts";
import type { SessionHost } from "../session/session.ts";
import type { ReplayingSettings, SessionSettings } from "../session/settings.ts";
import type { Reading } from "../store/reading.ts";

export interface ProgramSettings extends SessionSettings {
  readonly timeout: number | undefined;
  readonly gate: boolean | undefined;
  readonly echo: ProgramOptions["echo"];
  /** Ends the program and its descendants, as `timeout` does. */
  readonly stop?: AbortSignal | undefined;
  /** Ends the work on a workspace before the program has started, with the signal's reason. So does `stop`. */
  readonly interrupted?: AbortSignal;
  /** A proxy to share with other runs. Without one, the run has its own. */
  readonly proxy?: SessionHost["proxy"];
  /** Once the program has ended, kill what it left running, so that the next run finds its ports free. */
  readonly killLeftovers?: boolean;
  onOutput?(stream: "stdout" | "stderr", bytes: Uint8Array): void;
  /** Told once of each file that a Python or JavaScript process loads as code, by its real path. */
  onSource?(path: string): void;
  /** Given the run's private folder, before the program starts. */
  onFolder?(folder: TemporaryFolder): void;
  /** Told of the work on a workspace's files, in place of `onProgress`. A total of 0 ends it. */
  onFiles?(progress: Progress): void;
  /** Given the program once it runs, so that signals can be passed on to it. */
  onStart?(control: ProgramControl): void;
}

/** For a job that runs a recorded program again. */
export interface RerunSettings extends ProgramSettings, ReplayingSettings {
  readonly command: readonly string[] | undefined;
  /** The absolute paths that come from today's disk, and not from the recording's workspace. */
  readonly current: readonly string[];
  readonly asRecorded: boolean;
  /** Headers to send in place of those that a served request had. */
  readonly header: readonly Header[];
  readonly keepWorkspace?: string | undefined;
  /** Never go to the recorded folder. */
  readonly staysHere: boolean;
  /** By default the program gets the recorded stdin. `fallback` gives it our own if the recording has none. */
  readonly stdin?: "recorded" | "fallback" | "inherit";
  /** Told before the recorded command is run. `directory` is set if that isn't the current one. */
  onStoredCommand?(command: readonly string[], directory: string | undefined): void;
}

export interface ReplaySettings extends RerunSettings {
  readonly strict: boolean;
  readonly loose: boolean;
  readonly ignoreOutput: boolean;
  readonly ignoreStdout: boolean;
  readonly ignoreStderr: boolean;
  /** Don't send the program the signals that it got when recorded. */
  readonly withoutSignals?: boolean;
}

export interface TestSettings extends ReplaySettings {
  readonly reading: Reading;
  readonly expect: Expectation | "auto";
  readonly jobs: number;
  /** How a test's message names an option. */
  readonly spelling?: Spelling;
  onResult(result: TestResult): void;
}

/** Its runs are always offline, so nothing says how to reach a server. */
export interface ShrinkSettings
  extends Omit<RerunSettings, "allow" | "upstreamCa" | "resolve">,
    Pick<Reading, "store" | "identity"> {
  readonly good: string;
  readonly bad: string;
  readonly output: string;
  readonly match: readonly RegExp[];
  readonly maxRuns: number;
  /** `left` is how many answers or fields are still under suspicion. */
  onRun(runs: number, left: number, of: "answer" | "field"): void;
}
