import { decodeUtf8 } from "../../model/bytes.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import type { Ending } from "../../model/events.ts";
import { isRefusal } from "../../model/report.ts";
import { type Run, readWhole, stdioPieces } from "../../model/run.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { ForkPlan } from "../../modes/fork-plan.ts";
import type { MixedRun } from "../../modes/mixed-run.ts";
import { forkSession } from "../../session/fork-session.ts";
import { withRun } from "../../store/open-run.ts";
import { recordProgram } from "../record.ts";
import { type Prepared, withRerun } from "../rerun.ts";
import { forkedScope } from "../scopes/fork-scope.ts";
import { withPlaceholders } from "../secrets.ts";
import type { ShrinkSettings } from "../settings.ts";

export interface Trial {
  /** `hang`: it didn't end by itself. */
  readonly ending: Ending | "hang";
  /** The first thing that the program asked for and didn't get. */
  readonly refusal: string | undefined;
  readonly output: readonly [stdout: string, stderr: string];
  /** The new run's file. */
  readonly instance: Uint8Array;
}

const OFFLINE = { allow: undefined, upstreamCa: [], resolve: [], stdin: "recorded" } as const;

/** A fork that never leaves its recording. That recording is in no file, so the new run names no parent. */
const OFFLINE_FORK: ForkPlan = {
  at: "divergence",
  recordedThere: undefined,
  liveHosts: "none",
  missingSecrets: [],
  keepsOrigins: false,
};

/** Runs the program offline on a mix of answers, and records that. */
export function runTrial(runtime: Runtime, mixed: MixedRun, given: ShrinkSettings): Promise<Trial> {
  const settings = { ...given, ...OFFLINE, isLive: false };
  return withRerun(runtime, mixed.run, settings, (prepared) => runPrepared(runtime, mixed, prepared, given));
}

async function runPrepared(
  runtime: Runtime,
  { run, alternatives }: MixedRun,
  { rerun, inside, copy }: Prepared,
  given: ShrinkSettings,
): Promise<Trial> {
  const { files } = runtime;
  const program = { ...rerun, env: (await withPlaceholders(inside, run, rerun, false)).env };
  const fedInput = typeof program.stdin === "string" ? undefined : readWhole(stdioPieces(run, "stdin"));
  const folder = files.temporaryFolder();
  try {
    const output = `${folder.path}/trial.instance`;
    // Matching is loose, because a request that quotes a mixed answer is in neither run.
    const settings = {
      ...given,
      ...OFFLINE,
      output,
      alternatives,
      loose: true,
      keepSecrets: false,
      echo: "nowhere",
      killLeftovers: true,
    } as const;
    const session = await forkSession(runtime, run, OFFLINE_FORK, program, settings);
    const { replayer } = session.responder;
    copy?.playEffects(replayer, session.sanitizer, settings);
    const { ending, timedOut, loss } = await recordProgram(
      inside,
      session,
      { program, fedInput, workspace: copy?.log, scoped: await forkedScope(run, session, settings) },
      settings,
    ).finally(() => replayer.finish());
    if (loss) throw new CodeInstancesError("file", loss.cause);
    return {
      ending: timedOut ? "hang" : ending,
      refusal: replayer.progress.divergences.find(isRefusal)?.message,
      output: await withRun(runtime, output, outputOf),
      instance: files.read(output),
    };
  } finally {
    folder.remove();
  }
}

export function outputOf(run: Run): [stdout: string, stderr: string] {
  const text = (stream: "stdout" | "stderr"): string => decodeUtf8(readWhole(stdioPieces(run, stream)));
  return [text("stdout"), text("stderr")];
}
