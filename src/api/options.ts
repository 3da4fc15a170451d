import type { StdioStream } from "../model/events.ts";
import type { ProgramControl } from "../model/processes.ts";
import type { Watch } from "../model/watch.ts";

/** A path, or a `file:` URL. */
export type Path = string | URL;

/** For every function that opens a proxy. */
export interface ProxyOptions extends Watch {
  /** The environment that programs get, in place of this process's own. Its secrets are kept out of the file. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  /** Patterns whose matches are kept out of the file, or were. */
  readonly redact?: readonly (string | RegExp)[] | undefined;
  /** Files of further roots to verify servers against. */
  readonly upstreamCa?: readonly Path[] | undefined;
  /** Connect elsewhere: `host[:port]=addr[:port]`. */
  readonly resolve?: readonly string[] | undefined;
  /** False loads no code of ours into programs, so that only proxy variables reach them. */
  readonly shims?: boolean | undefined;
  /** False leaves the clock and random values alone. */
  readonly values?: boolean | undefined;
  readonly onWarning?: ((message: string) => void) | undefined;
}

/** For every function that starts a program. */
export interface ProgramOptions {
  /** The program's working directory. Other paths stay relative to this process's own. */
  readonly cwd?: Path | undefined;
  /** Milliseconds until the program and its descendants are ended. */
  readonly timeout?: number | undefined;
  /** Given the program's output as it comes, with no credential taken out. */
  readonly onOutput?: ((stream: Exclude<StdioStream, "stdin">, bytes: Uint8Array) => void) | undefined;
  /** @internal */
  readonly terminal?: TerminalOptions;
}

/** @internal How the CLI hands its terminal to the program. */
export interface TerminalOptions {
  readonly echo: "stdout" | "stderr";
  /** For a program that is run again: see `RerunOptions`. */
  readonly stdin?: "recorded" | "fallback" | "inherit" | undefined;
  onStart(control: ProgramControl): void;
  readonly onStoredCommand?: ((command: readonly string[], directory: string | undefined) => void) | undefined;
}

/** What goes into a new instance. */
export interface KeepOptions {
  /** A file that is already there is moved to a numbered name. */
  readonly output: Path;
  /** Leave credentials in the file. */
  readonly keepSecrets?: boolean | undefined;
}

export interface CaptureOptions extends KeepOptions {
  /** Names of the variables to keep, and to set again on replay. */
  readonly keepEnv?: readonly string[] | undefined;
  /** Also keep the key material that programs draw. */
  readonly keepEntropy?: boolean | undefined;
  /** Hosts, as `HOST` or `HOST:PORT`, whose connections go through untouched and unrecorded. */
  readonly passthrough?: readonly string[] | undefined;
}

/** How requests are answered from a recording. */
export interface MatchOptions {
  /** Values that may vary: a JSON path, a parameter or a `/pattern/`. */
  readonly ignore?: readonly string[] | undefined;
  /** Calls to these hosts neither count nor go out. */
  readonly ignoreHosts?: readonly string[] | undefined;
  /** `HOST:PORT` of connections that can't be replayed, and may go live. */
  readonly allow?: readonly string[] | undefined;
  /** `recorded` keeps the gaps before each answer and chunk. */
  readonly pace?: "instant" | "recorded" | undefined;
}

export interface OrderOptions {
  /** Demand the recorded order of requests. */
  readonly strict?: boolean | undefined;
  /** Give a changed request the nearest unused answer. That is still a divergence. */
  readonly loose?: boolean | undefined;
}
