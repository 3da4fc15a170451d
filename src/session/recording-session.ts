import { listedHosts } from "../model/host-pattern.ts";
import type { Environment } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import { namesProxy } from "../proxy/parent-proxy.ts";
import { type LiveOptions, liveAccess } from "./server-access.ts";
import type { Session } from "./session.ts";
import { type LogOptions, SessionLog } from "./session-log.ts";
import { currentConditions, type ShimOptions, wantsValues } from "./values/value-store.ts";

export interface RecordingOptions extends LogOptions, LiveOptions, ShimOptions {
  /** Names of the environment variables to keep. */
  readonly keepEnv?: readonly string[];
  /** Hosts, as `HOST` or `HOST:PORT`, whose connections go through untouched and unrecorded. */
  readonly passthrough?: readonly string[];
  /** Also keep the key material that the program draws. */
  readonly keepEntropy?: boolean;
}

/** A session that writes a new instance. */
export interface RecordingSession extends Session {
  readonly log: SessionLog;
}

/** Passes calls on to the real servers, as they would have gone from this environment, and keeps them. */
export async function recordingSession(
  runtime: Runtime,
  environment: Environment,
  options: RecordingOptions,
): Promise<RecordingSession> {
  const { keepEnv = [], passthrough = [], keepEntropy = false } = options;
  const servers = liveAccess(runtime, environment, options);
  const untouched = listedHosts("passthrough", passthrough);
  const proxied = namesProxy(environment);
  const env = Object.fromEntries(keepEnv.map((name) => [name, environment[name] ?? null]));
  const values = wantsValues(options)
    ? { conditions: currentConditions(runtime, environment, keepEntropy) }
    : undefined;
  const log = await SessionLog.create(runtime, { environment, env, proxied, values }, options);
  return { mode: "record", responder: log.recorder, servers, untouched, proxied, values: log.values, log };
}
