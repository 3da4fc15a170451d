import { OptionError } from "../model/errors.ts";
import type { GivenAnswer } from "../model/exchange.ts";
import type { ForkedRun } from "../model/kept-run.ts";
import type { Environment } from "../model/processes.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { counted } from "../model/wording.ts";
import { changedBaseUrls } from "../modes/base-urls.ts";
import { describeSkippedDownloads, downloadsIn } from "../modes/cached-downloads.ts";
import { type ForkPlan, isBeforeFork } from "../modes/fork-plan.ts";
import type { Progress } from "../modes/progress.ts";
import { forkSession } from "../session/fork-session.ts";
import type { LogSettings } from "../session/settings.ts";
import { withRealSecrets } from "./real-secrets.ts";
import { recordProgram } from "./record.ts";
import { type Prepared, withRerun } from "./rerun.ts";
import { forkedScope } from "./scopes/fork-scope.ts";
import { withPlaceholders } from "./secrets.ts";
import type { RerunSettings } from "./settings.ts";

interface ForkSettings extends RerunSettings, LogSettings {
  readonly at: ForkPlan["at"];
  readonly answer: GivenAnswer | undefined;
  readonly loose: boolean;
  readonly live: ForkPlan["liveHosts"] | undefined;
}

export async function forkRun(runtime: Runtime, run: Run, settings: ForkSettings): Promise<ForkedRun> {
  const planned = planFor(run, settings);
  const isLive = planned.liveHosts !== "none" || settings.allow !== undefined;
  return withRerun(runtime, run, { ...settings, isLive }, (prepared) =>
    forkPrepared(runtime, run, { ...prepared, planned }, settings),
  );
}

async function forkPrepared(
  runtime: Runtime,
  run: Run,
  { rerun, inside, copy, planned }: Prepared & { readonly planned: Omit<ForkPlan, "missingSecrets"> },
  settings: ForkSettings,
): Promise<ForkedRun> {
  for (const note of copy?.cautions ?? []) settings.onWarning(note);
  const { program, fedInput } = withRealSecrets(rerun, run);
  const { env, missing } = await withPlaceholders(inside, run, program, true);
  const fed = { program: { ...program, env }, fedInput, workspace: copy?.log };
  const plan = { ...planned, missingSecrets: missing };
  const session = await forkSession(runtime, run, plan, fed.program, settings);
  const forker = session.responder;
  const effects = copy?.playEffects(forker.replayer, session.sanitizer, settings);
  const scoped = await forkedScope(run, session, settings);
  const kept = await recordProgram(inside, session, { ...fed, scoped }, settings).finally(() => {
    effects?.stop();
    forker.stop();
  });
  for (const caution of effects?.maker.cautions() ?? []) settings.onWarning(caution);
  const outcome = forker.outcome();
  for (const cause of likelyCauses(run, rerun.env, plan, forker.replayer.progress)) settings.onWarning(cause);
  return { ...kept, ...outcome };
}

/** Why the calls before the fork point weren't all made, where that may lie in the machine and not in the program. */
function likelyCauses({ start }: Run, env: Environment, plan: ForkPlan, progress: Progress): string[] {
  const missing = progress.missing.filter((call) => isBeforeFork(plan, call));
  const [first] = missing;
  if (!first) return [];
  const baseUrls = changedBaseUrls(start, env, progress).map(({ message }) => message);
  const wasPassed = [...progress.ledger.used].some(({ seq }) => seq > first.seq) || progress.divergences.length > 0;
  const downloads = plan.at !== "divergence" && wasPassed ? downloadsIn(missing) : undefined;
  return baseUrls.length === 0 && downloads ? [describeSkippedDownloads(downloads)] : baseUrls;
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
