// Options as a session gets them: checked, parsed and with their defaults. api/options declares and describes each.

import type { StartEvent } from "../model/events.ts";
import type { HostPattern } from "../model/host-pattern.ts";
import type { Progress } from "../model/watch.ts";
import type { FileLogSettings } from "../modes/file-log.ts";
import type { MatchSettings } from "../modes/replayer.ts";

export interface SessionSettings {
  readonly redact: readonly RegExp[];
  readonly shims: boolean;
  readonly values: boolean;
  readonly upstreamCa: readonly string[];
  readonly resolve: readonly string[];
  readonly onWarning: (message: string) => void;
  readonly onProgress: ((progress: Progress) => void) | undefined;
}

/** For a session that writes an instance. */
export interface LogSettings extends SessionSettings, Pick<FileLogSettings, "isOneOfMany"> {
  readonly output: string;
  readonly keepSecrets: boolean;
}

export interface RecordingSettings extends LogSettings {
  readonly keepEnv: readonly string[];
  readonly keepEntropy: boolean;
  readonly tool?: readonly string[];
  readonly labels?: StartEvent["labels"];
  readonly passthrough: HostPattern | undefined;
}

/** For a session that answers from a recording. */
export interface ReplayingSettings extends SessionSettings, MatchSettings {
  readonly pace: "instant" | "recorded";
  readonly runTool?: readonly string[];
  /** Undefined if no host is allowed. */
  readonly allow: HostPattern | undefined;
}
