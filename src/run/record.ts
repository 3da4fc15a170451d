import { CodeInstancesError } from "../model/errors.ts";
import { listedHosts } from "../model/host-pattern.ts";
import type { KeptRun } from "../model/kept-run.ts";
import { streamOf } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { namesProxy } from "../proxy/parent-proxy.ts";
import { type KeepOptions, keepRun } from "./keep-run.ts";
import { wantsValues } from "./launch.ts";
import { type LiveOptions, liveUpstream } from "./live-upstream.ts";
import { currentConditions } from "./values/value-session.ts";

export interface RecordOptions extends KeepOptions, LiveOptions {
  readonly command: readonly string[];
  /** Names of the environment variables to keep. */
  readonly keepEnv?: readonly string[];
  /** Hosts, as `HOST` or `HOST:PORT`, whose connections go through untouched and unrecorded. */
  readonly passthrough?: readonly string[];
  /** Also keep the key material that the program draws. */
  readonly keepEntropy?: boolean;
  /** Our own stdin, or these bytes. By default, none. */
  readonly stdin?: "observe" | Uint8Array;
}

export async function recordRun(runtime: Runtime, options: RecordOptions): Promise<KeptRun> {
  const { command, keepEnv = [], passthrough = [], keepEntropy = false } = options;
  const [stdin, fedInput] =
    options.stdin === "observe" ? ([options.stdin] as const) : (["none", options.stdin] as const);
  if (!options.trafficOnly && !command?.length) throw new CodeInstancesError("usage", "there is no command to record");
  const env = runtime.processes.environment();
  return keepRun(runtime, options, {
    mode: "record",
    ...liveUpstream(runtime, env, options),
    untouched: listedHosts("passthrough", passthrough),
    proxied: namesProxy(env),
    program: { command, env, stdin: fedInput ? streamOf([{ size: fedInput.length, read: () => fedInput }]) : stdin },
    fedInput,
    start: { env: Object.fromEntries(keepEnv.map((name) => [name, env[name] ?? null])) },
    values: wantsValues(options) ? { conditions: currentConditions(runtime, env, keepEntropy) } : undefined,
    responderOver: (recorder) => recorder,
  });
}
