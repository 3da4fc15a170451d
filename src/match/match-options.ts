/** What the user knows to vary between runs. */
export interface MatchOptions {
  /** Rules as `--ignore` takes them. */
  readonly ignore?: readonly string[];
  /** Calls to these hosts don't count. */
  readonly ignoreHosts?: readonly string[];
}
