import type { Environment } from "../model/processes.ts";
import type { CallsReport } from "../model/report.ts";
import type { Run } from "../model/run.ts";
import { whyUnfinished } from "../model/scope.ts";
import { changedBaseUrls } from "./base-urls.ts";
import { describeCache } from "./cached-downloads.ts";
import type { OutputFindings } from "./output-check.ts";
import type { Replayer } from "./replayer.ts";

/** Gathers all that a replay did, and judges it against the recording. */
export class Verdict {
  readonly #run: Run;
  readonly #replayer: Replayer;
  readonly #env: Environment;
  readonly #notes: string[] = [];
  readonly #hints: string[] = [];

  /** `env` is the program's. */
  constructor(run: Run, replayer: Replayer, env: Environment) {
    this.#env = env;
    this.#run = run;
    this.#replayer = replayer;
  }

  note(text: string): void {
    this.#notes.push(text);
  }

  /** A note that is given only if the replay diverges. */
  hint(text: string): void {
    this.#hints.push(text);
  }

  /** `output` is absent where no program ran. */
  report(output?: OutputFindings): CallsReport {
    const { id, start } = this.#run;
    const { progress } = this.#replayer;
    this.#replayer.finish(output?.crashed);
    if (progress.timeline.lostOrder && progress.divergences.length === 0) {
      this.note("calls that overlapped when recorded didn't this time, so they may have finished in another order");
    }
    const divergences = [...progress.divergences, ...(output?.divergences ?? [])];
    if (!start.gated && divergences.some((divergence) => "process" in divergence)) {
      this.note("the recording was made without the gate, so it couldn't see this connection; record with --gate");
    }
    const baseUrls = divergences.length > 0 ? changedBaseUrls(start, this.#env, progress) : [];
    const cache = baseUrls.length > 0 ? undefined : describeCache(this.#run, divergences[0]);
    return {
      matched: divergences.length === 0,
      complete: id !== undefined,
      calls: { recorded: progress.recorded, followed: progress.followed },
      ...(progress.ledger.routine.size > 0 && { routine: progress.ledger.routine.size }),
      divergences,
      notes: [
        ...baseUrls.map(({ message }) => message),
        ...(cache ? [cache] : []),
        ...(id === undefined ? [`the recording is unfinished: ${whyUnfinished(start)}`] : []),
        ...(output?.gaps ?? []),
        ...(start.caveats ?? []),
        ...this.#notes,
        ...(output?.notes ?? []),
        ...progress.notes,
        ...(divergences.length > 0 ? [...progress.hints, ...this.#hints] : []),
      ],
      ...(baseUrls.length > 0 && { baseUrls }),
      ...(progress.excused.length > 0 && { excused: progress.excused }),
    };
  }
}
