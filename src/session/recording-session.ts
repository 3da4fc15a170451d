import type { Environment } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import { COMMAND_PROTOCOL } from "../protocols/command/head.ts";
import { namesProxy } from "../proxy/parent-proxy.ts";
import { VariableFeed } from "./secrets/variable-feed.ts";
import { liveAccess } from "./server-access.ts";
import type { Session } from "./session.ts";
import { SessionLog } from "./session-log.ts";
import type { RecordingSettings } from "./settings.ts";
import { currentConditions, wantsValues } from "./values/value-store.ts";

/** A session that writes a new instance. */
export interface RecordingSession extends Session {
  readonly log: SessionLog;
}

/** Passes calls on to the real servers, as they would have gone from this environment, and keeps them. */
export async function recordingSession(
  runtime: Runtime,
  environment: Environment,
  settings: RecordingSettings,
  requires?: readonly string[],
): Promise<RecordingSession> {
  const { keepEnv, keepEntropy, labels, tool = [], passthrough: untouched = () => false } = settings;
  const servers = liveAccess(runtime, environment, settings);
  const proxied = namesProxy(environment);
  const env = Object.fromEntries(keepEnv.map((name) => [name, environment[name] ?? null]));
  const values = wantsValues(settings)
    ? { conditions: currentConditions(runtime, environment, keepEntropy) }
    : undefined;
  // A release that knows nothing of kept commands would run them for real.
  const kept = tool.length > 0 && { tools: tool, requires: [...(requires ?? []), COMMAND_PROTOCOL] };
  const log = await SessionLog.create(
    runtime,
    { environment, env, labels, proxied, values, requires, ...kept },
    settings,
  );
  const commands = { tools: tool, isLive: () => true, unusedCalls: () => [] };
  const variables = new VariableFeed(log.secrets);
  return {
    mode: "record",
    responder: log.recorder,
    servers,
    untouched,
    proxied,
    variables,
    commands,
    values: log.values,
    log,
  };
}
