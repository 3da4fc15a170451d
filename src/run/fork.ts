import { OptionError } from "../model/errors.ts";
import type { GivenAnswer } from "../model/exchange.ts";
import { listedHosts } from "../model/host-pattern.ts";
import type { ForkedRun } from "../model/kept-run.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { counted } from "../model/wording.ts";
import type { ForkPlan } from "../modes/fork-plan.ts";
import { forkSession } from "../session/fork-session.ts";
import type { ReplayingOptions } from "../session/replay-session.ts";
import type { LogOptions } from "../session/session-log.ts";
import { recordProgram } from "./record.ts";
import { type RerunOptions, rerunOf } from "./rerun.ts";
import { missingSecrets, withRealSecrets } from "./secrets.ts";

export interface ForkOptions extends LogOptions, RerunOptions, Omit<ReplayingOptions, "strict" | "expects"> {
  /** The first call that isn't replayed, or the first miss. */
  readonly at: number | "divergence";
  /** Given to the call at that point. */
  readonly answer?: GivenAnswer;
  /** Which hosts go live from there: by default, all. An empty list sends nothing. The recording answers the others. */
  readonly live?: readonly string[];
}

export async function forkRun(runtime: Runtime, run: Run, options: ForkOptions): Promise<ForkedRun> {
  const planned = planFor(run, options);
  const rerun = rerunOf(runtime, run, options);
  const plan = { ...planned, missingSecrets: missingSecrets(run.start, rerun.env) };
  const fed = withRealSecrets(rerun, run);
  const session = await forkSession(runtime, run, plan, fed.program, options);
  const forker = session.responder;
  const kept = await recordProgram(runtime, session, fed, options).finally(() => forker.stop());
  return { ...kept, ...forker.outcome() };
}

function planFor({ calls }: Run, { at, answer, live }: ForkOptions): Omit<ForkPlan, "missingSecrets"> {
  if (at !== "divergence" && !(Number.isInteger(at) && at >= 1 && at <= calls.length + 1)) {
    const sentence = (): string => `can't fork at call ${at}: the recording has ${counted(calls.length, "call")}`;
    throw new OptionError("at", "names no call of the recording", sentence);
  }
  return {
    at,
    recordedThere: at === "divergence" ? undefined : calls[at - 1]?.request,
    answer,
    liveHosts: live === undefined ? "all" : live.length === 0 ? "none" : listedHosts("live", live),
    keepsOrigins: true,
  };
}
