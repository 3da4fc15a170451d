import { type AnswerEvents, answerOf, isAskedInFull, questionOf } from "../match/mix/answer-events.ts";
import { assembleCall } from "../model/assemble-call.ts";
import { answerStart, type Call, type Run, type StoredBytes } from "../model/run.ts";
import type { EffectEvent } from "../model/workspace.ts";
import { combinedRequires, requiresForCalls } from "../protocols/features.ts";
import { isRoutine } from "../protocols/protocols.ts";

/** A call of the bad run, and who answers it. */
export interface MixedStep {
  readonly bad: Call;
  readonly good: Call | undefined;
  readonly sameRequest: boolean;
  /** `good` for a call that the good run lacks: its answer is given only if nothing else fits. */
  readonly answer: "good" | "bad" | AnswerEvents;
}

export interface MixedRun {
  readonly run: Run;
  /** For a step that the two runs asked in different ways: each way of asking, and the other. */
  readonly alternatives: ReadonlyMap<Call, Call>;
}

/**
 * A recording that never happened: the bad run, with some answers from the good one. An earlier answer decides how a
 * later step is asked, so each step is there as both runs asked it. Calls that only the good run made come after.
 */
export function mixedRun(bad: Run, good: Run, steps: readonly MixedStep[], onlyGood: readonly Call[]): MixedRun {
  /** What stands in place of each event of the bad run that doesn't stay. */
  const replaced = new Map<object, AnswerEvents>();
  const [inPlace, appended, lastResorts]: [Call[], Call[], Call[]] = [[], [], []];
  const alternatives = new Map<Call, Call>();
  let seq = bad.calls.at(-1)?.seq ?? 0;
  /** By a call's number here, the recorded call whose changes to files it makes. */
  const doers = new Map<number, Call>();
  const moved = (events: AnswerEvents, doer: Call): Call => {
    const call = ++seq;
    doers.set(call, doer);
    return assembleCall(events.map((event) => ({ ...event, call })));
  };
  for (const step of steps) {
    const { bad: own, good: other } = step;
    let call = own;
    if (step.answer !== "bad") {
      for (const event of own.events) replaced.set(event, []);
      if (!other) {
        lastResorts.push(own);
        continue;
      }
      // The answer comes when the bad one did, so that races keep their winner.
      const answered = answerStart(own);
      const { time } = answered ?? own.request;
      const [question, answer] = eventsFor(own, step);
      call = assembleCall([
        ...question.map((event) => ({ ...event, call: own.seq, time: own.request.time })),
        ...answer.map((event) => ({ ...event, call: own.seq, time })),
      ]);
      doers.set(own.seq, giverOf(step));
      replaced.set(own.request, answered ? call.events.slice(0, question.length) : call.events);
      if (answered) replaced.set(answered, call.events.slice(question.length));
    }
    inPlace.push(call);
    if (!other || step.sameRequest) continue;
    const alternative = moved(eventsFor(other, step).flat(), giverOf(step));
    appended.push(alternative);
    alternatives.set(call, alternative).set(alternative, call);
  }
  // A statement that only the good run made may need a routine call of that run, such as its description.
  appended.push(
    ...[...onlyGood, ...lastResorts, ...good.calls.filter(isRoutine)].map((call) => moved(call.events, call)),
  );
  // Each after all that came before it, so that none waits for another.
  let end = bad.events.at(-1)?.time ?? 0;
  const later = new Map<Call, Call>();
  for (const call of appended) {
    const shift = end - call.request.time;
    const shifted = assembleCall(call.events.map((event) => ({ ...event, time: event.time + shift })));
    for (const { time } of shifted.events) end = Math.max(end, time);
    later.set(call, shifted);
  }
  const placed = (call: Call): Call => later.get(call) ?? call;
  const events = [
    ...bad.events.flatMap((event): Run["events"] =>
      event.kind === "effect" && doers.has(event.seq) ? [] : (replaced.get(event) ?? [event]),
    ),
    ...good.events
      .filter(({ kind }) => kind === "unrecorded" || kind === "lookup")
      .map((event) => ({ ...event, time: 0 })),
    ...[...later.values()].flatMap((call) => call.events),
    ...movedEffects([...inPlace, ...later.values()], doers, [bad, good]),
  ];
  const stepped = new Set(steps.map((step) => step.bad));
  const untouched = bad.calls.filter((call) => !stepped.has(call));
  const start = { ...bad.start, requires: combinedRequires(bad.start, { requires: requiresForCalls(good.start) }) };
  return {
    run: { ...bad, start, events, calls: [...inPlace, ...untouched, ...later.values()] },
    alternatives: new Map(Array.from(alternatives, ([one, other]) => [placed(one), placed(other)])),
  };
}

function giverOf({ good, bad, answer }: MixedStep): Call {
  return answer === "good" && good ? good : bad;
}

/** What a command changed in the workspace goes with its answer, and is all done before that answer begins. */
function movedEffects(calls: readonly Call[], doers: ReadonlyMap<number, Call>, runs: readonly Run[]): Run["events"] {
  const byCall = new Map<Call | undefined, EffectEvent<StoredBytes>[]>();
  for (const run of runs) {
    for (const event of run.events) {
      if (event.kind !== "effect") continue;
      const call = run.calls[event.seq - 1];
      if (call && !byCall.get(call)?.push(event)) byCall.set(call, [event]);
    }
  }
  return calls.flatMap(({ seq, request }) => {
    const effects = byCall.get(doers.get(seq)) ?? [];
    const last = effects.reduce((most, { time }) => Math.max(most, time), 0);
    return effects.map((event) => ({ ...event, seq, time: request.time - (last - event.time) }));
  });
}

/** The step as this call asked it. Where the request goes on after the answer begins, only its head is the asker's. */
function eventsFor(asker: Call, step: MixedStep): [question: AnswerEvents, answer: AnswerEvents] {
  if (typeof step.answer !== "string") return [questionOf(asker), step.answer];
  const giver = giverOf(step);
  const isSeparable = isAskedInFull(asker) && isAskedInFull(giver);
  return [isSeparable ? questionOf(asker) : [asker.request, ...questionOf(giver).slice(1)], answerOf(giver)];
}
