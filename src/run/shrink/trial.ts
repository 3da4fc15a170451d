import { withRun } from "../../format/with-run.ts";
import { decodeUtf8 } from "../../model/bytes.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import type { Ending } from "../../model/events.ts";
import { isRefusal } from "../../model/report.ts";
import { type Run, readWhole, stdioPieces, valuePieces } from "../../model/run.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { MixedRun } from "../../modes/mixed-run.ts";
import { recordedReplay } from "../../modes/recorded-replay.ts";
import { Replayer, type ReplayerOptions } from "../../modes/replayer.ts";
import { keepRun } from "../keep-run.ts";
import { type RunOptions, wantsValues } from "../launch.ts";
import { offlineUpstream } from "../offline-upstream.ts";
import { type RerunOptions, rerunOf } from "../rerun.ts";
import { type RedactOptions, redactorFor, withPlaceholders } from "../secrets.ts";
import { readRecordedValues } from "../values/recorded-values.ts";

export interface TrialOptions
  extends RunOptions,
    RedactOptions,
    Pick<RerunOptions, "command" | "onStoredCommand">,
    Pick<ReplayerOptions, "ignore" | "ignoreHosts" | "pace"> {}

export interface Trial {
  /** `hang`: it didn't end by itself. */
  readonly ending: Ending | "hang";
  /** The first thing that the program asked for and didn't get. */
  readonly refusal: string | undefined;
  readonly output: readonly [stdout: string, stderr: string];
  /** The new run's file. */
  readonly instance: Uint8Array;
}

/** Runs the program offline on a mix of answers, and records that. */
export async function runTrial(runtime: Runtime, { run, twins }: MixedRun, options: TrialOptions): Promise<Trial> {
  const { files, codecs } = runtime;
  const { values: conditions, startedAt, env, requires } = run.start;
  const rerun = rerunOf(runtime, run, { ...options, stdin: "recorded" });
  const program = { ...rerun, env: withPlaceholders(rerun.env, run.start, false) };
  const sanitizer = redactorFor(runtime, run.start, program, options);
  // A request that repeats a mixed answer is in neither run.
  const replayer = await Replayer.create(run, { ...options, codecs, sanitizer, twins, loose: true });
  const recorded = readRecordedValues(valuePieces(run.events));
  const folder = files.temporaryFolder();
  try {
    const output = `${folder.path}/trial.instance`;
    const { ending, timedOut, loss } = await keepRun(
      runtime,
      { ...options, output, echo: "nowhere", killLeftovers: true },
      {
        mode: "fork",
        ...offlineUpstream(runtime, program.env, replayer.network.hasOwnServers),
        untouched: () => false,
        proxied: run.start.proxied ?? false,
        program,
        fedInput: typeof program.stdin === "string" ? undefined : readWhole(stdioPieces(run, "stdin")),
        start: { env, requires },
        values: conditions && wantsValues(options) ? { conditions, startedAt, recorded } : undefined,
        responderOver: (recorder) => recordedReplay(recorder, replayer),
      },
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
