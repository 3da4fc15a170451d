import { pairAnswers, type Step } from "../../inspect/pair-answers.ts";
import type { Run } from "../../model/run.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { Cause, NotShrunk, Shrunk } from "../../model/shrink-result.ts";
import { callNumbers } from "../../model/wording.ts";
import { type MixedStep, mixedRun } from "../../modes/mixed-run.ts";
import { withRun } from "../../store/open-run.ts";
import type { ShrinkSettings } from "../settings.ts";
import { describeOutcome, failureToReproduce, otherErrorWarning } from "./failure.ts";
import { Search, SearchStopped, type Suspect } from "./search.ts";
import { runTrial, type Trial } from "./trial.ts";

const DEFAULT_TIMEOUT_MS = 120_000;
/** Every trial that hangs takes this long. */
const LONGEST_HANG_MS = 30_000;

export function shrinkFiles(runtime: Runtime, settings: ShrinkSettings): Promise<Shrunk | NotShrunk> {
  return withRun(
    runtime,
    settings.good,
    (good) => withRun(runtime, settings.bad, (bad) => shrinkRuns(runtime, good, bad, settings), settings),
    settings,
  );
}

async function shrinkRuns(
  runtime: Runtime,
  good: Run,
  bad: Run,
  settings: ShrinkSettings,
): Promise<Shrunk | NotShrunk> {
  const failure = failureToReproduce(bad, settings.bad, settings.match);
  const { steps, onlyGood } = await pairAnswers(good, bad, { ...settings, codecs: runtime.codecs });
  const timeout =
    settings.timeout ??
    (failure.ending === "hang" ? Math.min(bad.exit?.time ?? 0, LONGEST_HANG_MS) : DEFAULT_TIMEOUT_MS);
  const trial = (mix: readonly MixedStep[]): Promise<Trial> =>
    runTrial(runtime, mixedRun(bad, good, mix, onlyGood), { ...settings, timeout });
  const search = new Search(steps, failure, trial, settings);
  let [reason, minimal]: [string | undefined, boolean] = [undefined, false];
  try {
    reason = await obstacle(search, steps, good);
    if (!reason) await search.narrow();
    minimal = true;
  } catch (error) {
    if (!(error instanceof SearchStopped)) throw error;
  }
  const { best, runs, open } = search;
  if (reason || !best)
    return { shrunk: false, reason: reason ?? "stopped before anything was found", runs, differing: open.length };
  const warning = settings.match.length === 0 && otherErrorWarning(bad, best.trial);
  if (warning) settings.onWarning(warning);
  return {
    shrunk: true,
    minimal,
    failure: describeOutcome(failure.ending),
    runs,
    differing: open.length,
    causes: causesOf(best.suspects),
    output: settings.output,
    movedAside: keep(runtime, settings.output, best.trial.instance),
  };
}

/** Why there is nothing to search, if so: the bad answers must fail, and the good ones pass. */
async function obstacle(search: Search, steps: readonly Step[], good: Run): Promise<string | undefined> {
  const everything = (): Suspect[] => search.open.map((step) => ({ step }));
  const { differs } = await search.try(everything());
  if (differs) return `the bad run doesn't fail again on its own answers: ${differs}`;
  let control = await search.try([]);
  if (!control.differs && steps.some((step) => step.differs === "headers")) {
    search.open = steps.filter((step) => step.differs !== "nothing");
    await search.try(everything());
    control = await search.try([]);
  }
  const unpaired = steps.filter((step) => !step.good).map(({ name }) => name.seq);
  if (!control.differs && unpaired.length > 0)
    return `it also fails on the good run's answers, which have nothing for ${callNumbers(unpaired)}: are both runs of the same task?`;
  if (!control.differs) {
    const finding = search.open.length === 0 ? "no answers differ" : "it also fails on the good run's answers";
    return `${finding}, so the cause is elsewhere: in the code, its input, the clock, random values or the order of calls`;
  }
  const ending = describeOutcome(control.ending);
  if (ending === "exit 0" || (good.exit && ending === describeOutcome(good.exit))) return undefined;
  return `the program doesn't pass on the good run's answers: ${control.differs}`;
}

function causesOf(suspects: readonly Suspect[]): Cause[] {
  return [...new Set(suspects.map(({ step }) => step))].map((step) => {
    const fields = suspects.flatMap((suspect) => (suspect.step === step && suspect.part?.field) || []);
    const isTold = fields.length > 0 && fields.every(({ kind }) => kind !== "body");
    const changes = isTold ? [] : step.changes();
    return { ...step.name, goodSeq: step.good?.seq ?? null, outcome: step.outcome(), fields, changes };
  });
}

function keep({ files }: Runtime, path: string, instance: Uint8Array): string | undefined {
  const file = files.create(path);
  try {
    file.append(instance);
  } catch (error) {
    file.discard();
    throw error;
  }
  file.close();
  return file.movedAside;
}
