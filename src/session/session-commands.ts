import type { Call } from "../model/run.ts";

/** What a session knows of the commands that its programs start. */
export interface SessionCommands {
  /** The globs of the commands that are kept as calls. */
  readonly tools: readonly string[];
  /** The globs of those that a replay runs for real, and compares. */
  readonly runTools?: readonly string[];
  /** In a fork, the secret variables that aren't set, and so hold placeholders. */
  readonly missingSecrets?: readonly string[];
  /** Whether a kept command that is started now would really run. */
  isLive(): boolean;
  /** The recorded calls that haven't been made yet. */
  unusedCalls(): Iterable<Call>;
  /** Told, once the program has ended, which commands it ran that aren't kept. */
  onRan?(commands: readonly (readonly string[])[]): void;
}
