import type { Watch } from "../model/watch.ts";
import { CALLBACK, FLAG, isRecord, listOf, PATH, type Rules, TEXTS } from "./check.ts";
import type {
  CaptureOptions,
  KeepOptions,
  MatchOptions,
  OrderOptions,
  ProgramOptions,
  ProxyOptions,
} from "./options.ts";

export const WATCH_RULES: Rules<Watch> = {
  // By its shape, since test runners give their sandboxes an AbortSignal class of their own.
  signal: ["an AbortSignal", (value) => isRecord(value) && "throwIfAborted" in value],
  onProgress: CALLBACK,
};

export const PROXY_RULES: Rules<ProxyOptions> = {
  ...WATCH_RULES,
  env: ["an object of names and values", isRecord],
  redact: listOf("strings and regular expressions", (item) => typeof item === "string" || item instanceof RegExp),
  upstreamCa: listOf("paths", PATH[1]),
  resolve: TEXTS,
  shims: FLAG,
  values: FLAG,
  onWarning: CALLBACK,
};

export const PROGRAM_RULES: Rules<ProgramOptions> = {
  cwd: PATH,
  timeout: ["a number of milliseconds above 0", (value) => typeof value === "number" && value > 0],
  onOutput: CALLBACK,
  terminal: ["left out", (value) => isRecord(value) && "onStart" in value],
};

export const KEEP_RULES: Rules<KeepOptions> = { output: PATH, keepSecrets: FLAG };

export const CAPTURE_RULES: Rules<CaptureOptions> = {
  ...KEEP_RULES,
  keepEnv: listOf("variables' names", (name) => typeof name === "string" && /^[^=\s]+$/.test(name)),
  keepEntropy: FLAG,
  passthrough: TEXTS,
};

export const MATCH_RULES: Rules<MatchOptions> = {
  ignore: TEXTS,
  ignoreHosts: TEXTS,
  allow: TEXTS,
  pace: ['"instant" or "recorded"', (value) => value === "instant" || value === "recorded"],
};

export const ORDER_RULES: Rules<OrderOptions> = { strict: FLAG, loose: FLAG };

/** An empty one must not pass for a missing one, or a file's own command would run in its place. */
export const COMMAND_RULES: Rules<{ command: unknown }> = {
  command: [
    "an array of strings, with the program first",
    (value) => TEXTS[1](value) && (value as string[]).length > 0,
  ],
};
