import type { HostPattern } from "../model/host-pattern.ts";
import type { IgnoreRule } from "./ignore-rule.ts";
import type { Skippable } from "./skippable.ts";

/** What the user knows to vary between runs. */
export interface MatchSettings {
  readonly ignore?: readonly IgnoreRule[];
  /** A request to a model may differ inside its tool results. */
  readonly ignoreToolResults?: boolean;
  /** Calls to these hosts don't count. */
  readonly ignoreHosts?: HostPattern | undefined;
  /** These calls are answered if they are made, and not missed if they aren't. */
  readonly maySkip?: Skippable | undefined;
}
