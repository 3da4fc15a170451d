import { OptionError } from "../model/errors.ts";
import type { GivenAnswer } from "../model/exchange.ts";
import type { ForkedRun } from "../model/kept-run.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { counted } from "../model/wording.ts";
import type { ForkPlan } from "../modes/fork-plan.ts";
import { forkSession } from "../session/fork-session.ts";
import type { LogSettings } from "../session/settings.ts";
import { recordProgram } from "./record.ts";
import { rerunOf } from "./rerun.ts";
import { missingSecrets, withRealSecrets } from "./secrets.ts";
import type { RerunSettings } from "./settings.ts";

interface ForkSettings extends RerunSettings, LogSettings {
  readonly at: ForkPlan["at"];
  readonly answer: GivenAnswer | undefined;
  readonly live: ForkPlan["liveHosts"] | undefined;
}

export async function forkRun(runtime: Runtime, run: Run, settings: ForkSettings): Promise<ForkedRun> {
  const planned = planFor(run, settings);
  const rerun = rerunOf(runtime, run, settings);
  const plan = { ...planned, missingSecrets: missingSecrets(run.start, rerun.env) };
  const fed = withRealSecrets(rerun, run);
  const session = await forkSession(runtime, run, plan, fed.program, settings);
  const forker = session.responder;
  const kept = await recordProgram(runtime, session, fed, settings).finally(() => forker.stop());
  return { ...kept, ...forker.outcome() };
}

function planFor({ calls }: Run, { at, answer, live }: ForkSettings): Omit<ForkPlan, "missingSecrets"> {
  if (at !== "divergence" && !(Number.isInteger(at) && at >= 1 && at <= calls.length + 1)) {
    const sentence = (): string => `can't fork at call ${at}: the recording has ${counted(calls.length, "call")}`;
    throw new OptionError("at", "names no call of the recording", sentence);
  }
  return {
    at,
    recordedThere: at === "divergence" ? undefined : calls[at - 1]?.request,
    answer,
    liveHosts: live ?? "all",
    keepsOrigins: true,
  };
}
