import type { HostPattern } from "../model/host-pattern.ts";
import type { IgnoreRule } from "./ignore-rule.ts";

/** What the user knows to vary between runs. */
export interface MatchSettings {
  readonly ignore?: readonly IgnoreRule[];
  /** Calls to these hosts don't count. */
  readonly ignoreHosts?: HostPattern | undefined;
}
