import { systemClock } from "../model/clock.ts";
import type { StartEvent } from "../model/events.ts";
import { type Run, valuePieces } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { replayedScopeOf } from "../model/scope.ts";
import { type ForkPlan, isReplayable } from "../modes/fork-plan.ts";
import { Forker } from "../modes/forker.ts";
import { Replayer, type ReplayerSettings } from "../modes/replayer.ts";
import { recordedVariables, redactorFor } from "../modes/run-secrets.ts";
import { namesProxy } from "../proxy/parent-proxy.ts";
import type { RecordingSession } from "./recording-session.ts";
import type { Caller } from "./replay-session.ts";
import { VariableFeed } from "./secrets/variable-feed.ts";
import { liveAccess, offlineAccess } from "./server-access.ts";
import { SessionLog } from "./session-log.ts";
import type { LogSettings, ReplayingSettings } from "./settings.ts";
import { readRecordedValues } from "./values/recorded-values.ts";
import { type ValueSource, wantsValues } from "./values/value-store.ts";

export interface ForkSession extends RecordingSession {
  readonly responder: Forker;
  /** Makes what the run does now comparable with the recording. */
  readonly sanitizer: ReturnType<typeof redactorFor>;
}

/** Answers calls from a recording or from the real servers, as the plan says, and keeps them as a new run. */
export async function forkSession(
  runtime: Runtime,
  run: Run,
  plan: ForkPlan,
  caller: Caller,
  settings: ReplayingSettings & LogSettings & ReplayerSettings,
): Promise<ForkSession> {
  const { allow } = settings;
  const sanitizer = redactorFor(runtime, run, caller, settings);
  const replayer = await Replayer.create(run, {
    ...settings,
    codecs: runtime.codecs,
    clock: systemClock,
    sanitizer,
    expects: (call) => isReplayable(plan, call),
  });
  const servers =
    plan.liveHosts === "none" && !allow
      ? offlineAccess(runtime, caller.env, replayer.network.hasOwnServers)
      : liveAccess(runtime, caller.env, settings);
  const proxied = run.start.proxied || (!servers.offline && namesProxy(caller.env));
  const fork: StartEvent["fork"] = plan.keepsOrigins ? { parent: run.id ?? null, at: plan.at } : undefined;
  const values = wantsValues(settings) ? valuesFor(run, plan) : undefined;
  const { env, labels, requires, tools } = run.start;
  const conditions = {
    environment: caller.env,
    env,
    labels,
    requires,
    tools,
    fork,
    proxied,
    values,
    recorded: recordedVariables(run),
  };
  const log = await SessionLog.create(runtime, conditions, settings);
  if (replayedScopeOf(run)) log.secrets.focusOnWholeRun();
  const forker = new Forker(log.recorder, replayer, plan);
  return {
    mode: "fork",
    responder: forker,
    commands: {
      tools: tools ?? [],
      missingSecrets: plan.missingSecrets.flatMap(({ name, setBy }) => (setBy === "command" ? [] : [name])),
      isLive: () => forker.isLiveHere,
      unusedCalls: () => replayer.progress.ledger.unused(),
    },
    sanitizer,
    servers,
    untouched: (endpoint) => allow?.(endpoint) === true && replayer.isOutside(endpoint),
    knows: (endpoint) => replayer.connections.knows(endpoint),
    wasGated: run.start.gated ?? false,
    proxied,
    variables: new VariableFeed(log.secrets, sanitizer.secrets),
    values: log.values,
    log,
  };
}

/** Where everything goes live, so does the clock. Where the recording still answers, requests need its values to match. */
function valuesFor({ start, events, calls }: Run, { at, liveHosts }: ForkPlan): ValueSource | undefined {
  const last = at === "divergence" || liveHosts !== "all" ? undefined : calls[at - 1]?.request;
  const end = last ? events.indexOf(last) : events.length;
  // A request's file may get the values of its program's start-up late.
  const recorded = readRecordedValues(valuePieces(events.filter(({ time }, position) => position < end || time === 0)));
  return start.values && { conditions: start.values, startedAt: start.startedAt, recorded };
}
