import type { AnswerMixer, Step } from "../../inspect/pair-answers.ts";
import type { AnswerField } from "../../model/shrink-result.ts";
import type { MixedStep } from "../../modes/mixed-run.ts";
import type { ShrinkSettings } from "../settings.ts";
import { type Failure, howItDiffers } from "./failure.ts";
import { minimize } from "./minimize.ts";
import type { Trial } from "./trial.ts";

/** Something of the bad run that the good run's answers can be given: a whole answer, or one field of it. */
export interface Suspect {
  readonly step: Step;
  readonly part?: { readonly field: AnswerField; readonly mixer: AnswerMixer };
}

/** Thrown through a search that may run the program no more. */
export class SearchStopped extends Error {}

type Tried = Pick<Trial, "ending"> & { readonly differs: string | undefined };

/** Tries sets of suspects, each only once, and holds on to the last that failed as the bad run did. */
export class Search {
  runs = 0;
  best: { readonly suspects: readonly Suspect[]; readonly trial: Trial } | undefined;
  /** The steps that get the good answer unless they are suspects. The rest always get the bad one. */
  open: readonly Step[];
  readonly #steps: readonly Step[];
  readonly #failure: Failure;
  readonly #run: (steps: readonly MixedStep[]) => Promise<Trial>;
  readonly #options: ShrinkSettings;
  readonly #tried = new Map<string, Tried>();

  constructor(
    steps: readonly Step[],
    failure: Failure,
    run: (steps: readonly MixedStep[]) => Promise<Trial>,
    options: ShrinkSettings,
  ) {
    this.open = steps.filter(({ differs }) => differs === "answer");
    [this.#steps, this.#failure, this.#run, this.#options] = [steps, failure, run, options];
  }

  async try(suspects: readonly Suspect[]): Promise<Tried> {
    const { maxRuns, stop, onRun } = this.#options;
    const names = suspects.map(({ step, part }) => [step.bad.seq, part?.field.kind, part?.field.path]);
    const key = JSON.stringify([this.open.length, names]);
    const known = this.#tried.get(key);
    if (known) return known;
    if (this.runs >= maxRuns || stop?.aborted) throw new SearchStopped();
    const left = this.best?.suspects ?? suspects;
    this.runs++;
    onRun(this.runs, left.length, left.some(({ part }) => part) ? "field" : "answer");
    const trial = await this.#run(await this.#mix(suspects));
    if (stop?.aborted) throw new SearchStopped();
    const tried = { ending: trial.ending, differs: howItDiffers(this.#failure, trial) };
    if (!tried.differs && suspects.length > 0) this.best = { suspects, trial };
    this.#tried.set(key, tried);
    return tried;
  }

  /** Down to the fewest answers, then to the fewest of their fields. */
  async narrow(): Promise<void> {
    const fails = async (some: readonly Suspect[]): Promise<boolean> => !(await this.try(some)).differs;
    const answers = await minimize(this.best?.suspects ?? [], fails);
    const fields = answers.flatMap(({ step }): Suspect[] => {
      const mixer = step.mixer();
      return mixer?.fields.length ? mixer.fields.map((field) => ({ step, part: { field, mixer } })) : [{ step }];
    });
    // All the fields of an answer are that answer, which is known to fail.
    if (this.best) this.best = { ...this.best, suspects: fields };
    await minimize(fields, fails);
  }

  #mix(suspects: readonly Suspect[]): Promise<MixedStep[]> {
    const open = new Set(this.open);
    const byStep = new Map<Step, Suspect[]>();
    for (const suspect of suspects) if (!byStep.get(suspect.step)?.push(suspect)) byStep.set(suspect.step, [suspect]);
    async function answerFor(step: Step): Promise<MixedStep["answer"]> {
      const own = byStep.get(step);
      if (!own) return open.has(step) ? "good" : "bad";
      const [mixer, fields] = [own[0]?.part?.mixer, own.flatMap(({ part }) => part?.field ?? [])];
      return mixer && fields.length < mixer.fields.length ? mixer.mix(fields) : "bad";
    }
    return Promise.all(this.#steps.map(async (step) => ({ ...step, answer: await answerFor(step) })));
  }
}
