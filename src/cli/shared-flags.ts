import type { RunOptions } from "../run/launch.ts";
import type { LiveOptions } from "../run/live-upstream.ts";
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

export const LIVE_FLAGS: readonly Flag[] = [
  { name: "upstream-ca", value: "FILE", repeatable: true, help: "Also trust these roots when verifying servers" },
  { name: "resolve", value: "RULE", repeatable: true, help: "Connect elsewhere: host[:port]=addr[:port]" },
];

export function liveOptions(args: Arguments): LiveOptions {
  return { upstreamCa: args.list("upstream-ca"), resolve: args.list("resolve") };
}
