import { CodeInstancesError } from "../model/errors.ts";
import { listedHosts } from "../model/host-pattern.ts";
import type { ForkedRun } from "../model/kept-run.ts";
import { type Run, valuePieces } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { counted } from "../model/wording.ts";
import { type ForkPlan, isReplayable } from "../modes/fork-plan.ts";
import { Forker } from "../modes/forker.ts";
import { PlaceholderGuard } from "../modes/placeholder-guard.ts";
import { Replayer, type ReplayerOptions } from "../modes/replayer.ts";
import { namesProxy } from "../proxy/parent-proxy.ts";
import { type Answer, answerParts } from "./answer-file.ts";
import { type Keeping, type KeepOptions, keepRun } from "./keep-run.ts";
import { wantsValues } from "./launch.ts";
import { liveUpstream } from "./live-upstream.ts";
import { offlineUpstream } from "./offline-upstream.ts";
import { type RerunOptions, rerunOf } from "./rerun.ts";
import { missingSecrets, redactorFor, withRealSecrets } from "./secrets.ts";
import { readRecordedValues } from "./values/recorded-values.ts";

export interface ForkOptions extends KeepOptions, RerunOptions, Omit<ReplayerOptions, "strict" | "expects"> {
  /** The first call that isn't replayed, or the first miss. */
  readonly at: number | "divergence";
  /** Given to the call at that point. */
  readonly answer?: Answer;
  /** Which hosts go live from there: by default, all. An empty list sends nothing. The recording answers the others. */
  readonly live?: readonly string[];
}

export async function forkRun(runtime: Runtime, run: Run, options: ForkOptions): Promise<ForkedRun> {
  const plan = planFor(run, options);
  const allowed = listedHosts("allow", options.allow ?? []);
  const rerun = rerunOf(runtime, run, options);
  const { program, fedInput } = withRealSecrets(rerun, run);
  const replayer = await Replayer.create(run, {
    ...options,
    codecs: runtime.codecs,
    sanitizer: redactorFor(runtime, run.start, program, options),
    expects: (call) => isReplayable(plan, call),
  });
  const guard = new PlaceholderGuard(missingSecrets(run.start, rerun.env));
  const isOffline = options.live?.length === 0 && !options.allow?.length;
  let forker: Forker | undefined;
  const kept = await keepRun(runtime, options, {
    mode: "fork",
    ...(isOffline
      ? offlineUpstream(runtime, program.env, replayer.network.hasOwnServers)
      : liveUpstream(runtime, program.env, options)),
    untouched: (endpoint) => allowed(endpoint) && replayer.isOutside(endpoint),
    proxied: run.start.proxied || (!isOffline && namesProxy(program.env)),
    program,
    fedInput,
    start: { env: run.start.env, requires: run.start.requires, fork: { parent: run.id ?? null, at: plan.at } },
    values: wantsValues(options) ? valuesFor(run, plan) : undefined,
    responderOver(recorder) {
      forker = new Forker(recorder, replayer, plan, guard);
      return forker;
    },
  }).finally(() => replayer.progress.timeline.stop());
  const { reached = false, tally = { recording: 0, given: 0, live: 0, refused: 0 } } = forker ?? {};
  return {
    ...kept,
    reached,
    answered: tally,
    divergences: replayer.progress.divergences,
    withheld: [...guard.objections],
  };
}

function planFor({ calls }: Run, { at, answer, live }: ForkOptions): ForkPlan {
  if (at !== "divergence" && !(Number.isInteger(at) && at >= 1 && at <= calls.length + 1)) {
    throw new CodeInstancesError(
      "usage",
      `can't fork at call ${at}: the recording has ${counted(calls.length, "call")}`,
    );
  }
  return {
    at,
    recordedThere: at === "divergence" ? undefined : calls[at - 1]?.request,
    answer: answer && ((request) => answerParts(answer, request)),
    liveHosts: live && listedHosts("live", live),
  };
}

/** Where everything goes live, so does the clock. Where the recording still answers, requests need its values to match. */
function valuesFor({ start, events, calls }: Run, { at, liveHosts }: ForkPlan): Keeping["values"] {
  const last = at === "divergence" || liveHosts ? undefined : calls[at - 1]?.request;
  const recorded = readRecordedValues(valuePieces(last ? events.slice(0, events.indexOf(last)) : events));
  return start.values && { conditions: start.values, startedAt: start.startedAt, recorded };
}
