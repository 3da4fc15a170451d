/** A marked test's `instance` option. Each member is a flag of `record` or `replay`, and adds to the project file's. */
export interface InstanceOptions {
  /** Values that may vary in a request: JSON paths, parameters and patterns. */
  readonly ignore?: readonly (string | RegExp)[];
  /** Lets a request to a model differ inside its tool results. */
  readonly ignoreToolResults?: boolean;
  /** Calls to these hosts neither count nor go out on replay. */
  readonly ignoreHost?: readonly string[];
  /** The test needn't make the recorded calls to these URLs or hosts. */
  readonly maySkip?: readonly string[];
  /** Demands the recorded order of requests. */
  readonly strict?: boolean;
  /** Gives a changed request the nearest unused answer. */
  readonly loose?: boolean;
  /** `recorded` keeps the recorded gaps in an answer. Default: `instant`. */
  readonly pace?: "instant" | "recorded";
  /** Globs of the commands to keep as calls. */
  readonly tool?: readonly string[];
  /** Globs of kept commands that run for real on replay, and are compared. */
  readonly runTool?: readonly string[];
  /** Variables to keep, and to set again on replay. */
  readonly env?: readonly string[];
  /** Regular expressions for further secrets. */
  readonly redact?: readonly string[];
  /** Doesn't redact credentials. */
  readonly keepSecrets?: boolean;
  /** Also keeps the key material that the test draws. */
  readonly keepEntropy?: boolean;
  /** Leaves the clock and random values alone. */
  readonly noValues?: boolean;
  /** Hosts whose connections stay untouched and unrecorded. */
  readonly passthrough?: readonly string[];
  /** `HOST:PORT` of servers that may be reached live on replay. */
  readonly allow?: readonly string[];
  /** Files of further roots for verifying servers, relative to the test file. */
  readonly upstreamCa?: readonly string[];
  /** `host[:port]=addr[:port]`: connects elsewhere. */
  readonly resolve?: readonly string[];
}
