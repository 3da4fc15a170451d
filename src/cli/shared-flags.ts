import { parseIgnoreRule } from "../match/ignore-rule.ts";
import type { MatchOptions } from "../match/match-options.ts";
import { listedHosts } from "../model/host-pattern.ts";
import type { RunOptions } from "../run/launch.ts";
import type { LiveOptions } from "../session/server-access.ts";
import type { Arguments } from "./arguments.ts";
import type { Flag } from "./command.ts";

export const JSON_FLAG: Flag = { name: "json", help: "Print JSON" };

export const TIMEOUT_FLAG: Flag = {
  name: "timeout",
  value: "TIME",
  help: "End the program after this long, such as 30s",
};

export const SHIM_FLAGS: readonly Flag[] = [
  { name: "no-values", help: "Leave the clock and random values alone" },
  { name: "no-shims", help: "Load no code of ours into Python and JavaScript programs" },
];

export function shimOptions(args: Arguments): Pick<RunOptions, "shims" | "values"> {
  return { shims: !args.has("no-shims"), values: !args.has("no-values") };
}

export const MATCH_FLAGS: readonly Flag[] = [
  {
    name: "ignore",
    value: "RULE",
    repeatable: true,
    help: "Let a value vary: a JSON path, a parameter or a /pattern/",
  },
  { name: "ignore-host", value: "HOST", repeatable: true, help: "Calls to this host neither count nor go out" },
];

export function matchOptions(args: Arguments): MatchOptions {
  const [ignore, hosts] = [args.list("ignore"), args.list("ignore-host")];
  // So that a bad rule is refused before anything is read or started.
  for (const rule of ignore) parseIgnoreRule(rule);
  listedHosts("ignore-host", hosts);
  return { ignore, ignoreHosts: hosts };
}

export const LIVE_FLAGS: readonly Flag[] = [
  { name: "upstream-ca", value: "FILE", repeatable: true, help: "Also trust these roots when verifying servers" },
  { name: "resolve", value: "RULE", repeatable: true, help: "Connect elsewhere: host[:port]=addr[:port]" },
];

export function liveOptions(args: Arguments): LiveOptions {
  return { upstreamCa: args.list("upstream-ca"), resolve: args.list("resolve") };
}
