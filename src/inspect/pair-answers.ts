import { createSHA256 } from "hash-wasm";
import { builtInRules } from "../match/agent-rules.ts";
import { answerChanges, messageChanges } from "../match/difference/answer-changes.ts";
import type { MatchSettings } from "../match/match-settings.ts";
import { type AnswerMixer, headerFields } from "../match/mix/answer-fields.ts";
import type { Change } from "../model/change.ts";
import type { Codecs } from "../model/codecs.ts";
import type { RecordedCallName } from "../model/report.ts";
import { type Call, type Run, targetOf } from "../model/run.ts";
import { isServed } from "../model/scope.ts";
import { callViews, fullNameOf, nameOf, withoutRoutine } from "../protocols/protocols.ts";
import { alignCalls, type KeyedCall } from "./diff/alignment.ts";
import { callKeys } from "./diff/call-keys.ts";
import { leftFileChanges } from "./files/left-files.ts";

export type { AnswerMixer } from "../match/mix/answer-fields.ts";

/** A call of the bad run, and the same step in the good one. */
export interface Step {
  readonly name: RecordedCallName;
  readonly bad: Call;
  readonly good: Call | undefined;
  readonly sameRequest: boolean;
  /** `headers`: only in those that seldom matter. A call that the good run lacks differs in its `answer`. */
  readonly differs: "answer" | "headers" | "nothing";
  /** The status, or how the call failed. */
  outcome(): string;
  changes(): Change[];
  mixer(): AnswerMixer | undefined;
}

export interface Pairing {
  readonly steps: readonly Step[];
  readonly onlyGood: readonly Call[];
}

const ORIGIN = /\w+:\/\/[^/]*/;
/** A segment of a path that has a digit, and isn't a version. */
const ID_SEGMENT = /(?<!\/)\/(?!\/|v\d+(?:\/|$))[^/]*\d[^/]*/g;

export async function pairAnswers(good: Run, bad: Run, options: MatchSettings & { codecs: Codecs }): Promise<Pairing> {
  const { codecs, ignoreToolResults, ignoreHosts } = options;
  const ignore = [...builtInRules(bad.start), ...(options.ignore ?? [])];
  const hasher = await createSHA256();
  const counts = ({ request }: Call): boolean => {
    const target = targetOf(request);
    return !(target && ignoreHosts?.(target));
  };
  // A value that may vary in a request can still be the cause in an answer.
  const [asked, answered] = [callViews({ codecs, ignore, ignoreToolResults, hasher }), callViews({ codecs, hasher })];
  const keyed = ({ calls }: Run): KeyedCall[] =>
    withoutRoutine(calls)
      .filter((call) => counts(call) && !isServed(call))
      .map(callKeys(asked, codecs, { answerViews: answered }));
  const [goodCalls, badCalls] = [keyed(good), keyed(bad)];
  const partners = partnersOf(badCalls, goodCalls);
  const paired = new Set(partners.values());
  const view = answered.answer;
  const leftChanges = leftFileChanges(good, bad, codecs);
  const steps = badCalls.map((own): Step => {
    const other = partners.get(own);
    const headers = headerFields(other?.call.response?.headers ?? [], own.call.response?.headers ?? []);
    // A command may print nothing, and differ only in the files that it leaves. Those can't be taken apart.
    const files = other ? leftChanges(other.call, own.call) : [];
    const isSame = other?.answerKey === own.answerKey && files.length === 0;
    return {
      name: nameOf(own.call),
      bad: own.call,
      good: other?.call,
      sameRequest: other?.requestKey === own.requestKey,
      differs: !isSame ? "answer" : headers.length > 0 ? "headers" : "nothing",
      outcome: () => view(own.call).outcome,
      changes(): Change[] {
        const views = other && ([view(other.call), view(own.call)] as const);
        return views ? [...answerChanges(...views), ...messageChanges(...views), ...files] : [];
      },
      mixer: () => (other && files.length === 0 ? answered.mixer(other.call, own.call) : undefined),
    };
  });
  return { steps, onlyGood: goodCalls.filter((call) => !paired.has(call)).map(({ call }) => call) };
}

/**
 * A request that is made again and again is paired in order, whatever its answers: that is how a replay hands them
 * out. Paths must have one shape, since an answer to `/news` would break a program that asked for `/weather`.
 */
function partnersOf(bad: readonly KeyedCall[], good: readonly KeyedCall[]): Map<KeyedCall, KeyedCall> {
  const partners = new Map<KeyedCall, KeyedCall>();
  const taken = new Set<KeyedCall>();
  const inGood = new Set(good.map(({ service }) => service));
  const shared = new Set(bad.map(({ service }) => service).filter((service) => inGood.has(service)));
  // A server that only one run called may be the other's, on staging or on another port.
  const placed = ({ service }: KeyedCall, url: string): string => (shared.has(service) ? url : url.replace(ORIGIN, ""));
  const shapeOf = (call: KeyedCall): string => placed(call, call.route.replace(ID_SEGMENT, "/*"));
  function pairInOrder(keyOf: (call: KeyedCall) => string): void {
    const waiting = new Map<string, KeyedCall[]>();
    for (const call of good.toReversed())
      if (!taken.has(call) && !waiting.get(keyOf(call))?.push(call)) waiting.set(keyOf(call), [call]);
    for (const call of bad) if (!partners.has(call)) join(call, waiting.get(keyOf(call))?.pop());
  }
  function join(one: KeyedCall | undefined, other: KeyedCall | undefined): void {
    if (!one || !other || shapeOf(one) !== shapeOf(other)) return;
    partners.set(one, other);
    taken.add(other);
  }
  pairInOrder(({ requestKey }) => requestKey);
  const rest = [bad.filter((call) => !partners.has(call)), good.filter((call) => !taken.has(call))] as const;
  for (const { a, b } of alignCalls(...rest)) join(a, b);
  pairInOrder((own) => placed(own, fullNameOf(own.call)));
  pairInOrder(shapeOf);
  return partners;
}
