import { CodeInstancesError } from "../model/errors.ts";
import type { ProgramOptions } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import { namesProxy } from "../proxy/parent-proxy.ts";
import { listedHosts } from "./exemptions.ts";
import { type KeepOptions, type KeptRun, keepRun } from "./keep-run.ts";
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
  readonly stdin?: ProgramOptions["stdin"];
}

export async function record(runtime: Runtime, options: RecordOptions): Promise<KeptRun> {
  const { command, keepEnv = [], passthrough = [], keepEntropy = false, stdin = "none" } = options;
  if (command.length === 0) throw new CodeInstancesError("usage", "there is no command to record");
  const env = runtime.processes.environment();
  return keepRun(runtime, options, {
    mode: "record",
    ...liveUpstream(runtime, env, options),
    untouched: listedHosts("passthrough", passthrough),
    proxied: namesProxy(env),
    program: { command, env, stdin },
    start: { env: Object.fromEntries(keepEnv.map((name) => [name, env[name] ?? null])) },
    values: wantsValues(options) ? { conditions: currentConditions(runtime, env, keepEntropy) } : undefined,
    responderOver: (recorder) => recorder,
  });
}
