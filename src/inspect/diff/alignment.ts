import { align, type Pair, pairAlike } from "../../match/difference/align.ts";
import { bagLikeness, type WordBag } from "../../match/difference/word-bag.ts";
import { type Call, durationOf } from "../../model/run.ts";

/** What alignment knows of a call. Equal keys mean the same thing. */
export interface KeyedCall {
  readonly call: Call;
  readonly requestKey: string;
  readonly answerKey: string;
  /** Method and location. */
  readonly route: string;
  /** Method and host. */
  readonly service: string;
  words(): WordBag;
  answerWords(): WordBag;
}

/** The same step in two runs. One side is missing where only the other run made the call. */
export interface Row {
  readonly a?: KeyedCall;
  readonly b?: KeyedCall;
  /** A call of run A that ended before this one began, while in B it began after this one ended. */
  readonly overtook?: Call;
}

/** Calls to different routes are the same step only if they are at least this alike. */
const ALIKE = 0.6;
const ORDER_WINDOW = 200;

/** Pairs the calls of two runs, surest pairs first. Rows are in A's order, with B's own calls where they fell. */
export function alignCalls(a: readonly KeyedCall[], b: readonly KeyedCall[]): Row[] {
  const partners = new Map<KeyedCall, KeyedCall>();
  const free = (calls: readonly KeyedCall[]): KeyedCall[] => calls.filter((call) => !partners.has(call));
  const join = (one: KeyedCall | undefined, other: KeyedCall | undefined): void => {
    if (one && other) partners.set(one, other).set(other, one);
  };
  for (const keyOf of [(call: KeyedCall) => call.requestKey + call.answerKey, (call: KeyedCall) => call.requestKey]) {
    const [ones, others] = [free(a), free(b)];
    for (const [one, other] of picked(
      align(ones.map(keyOf), others.map(keyOf), () => 0),
      ones,
      others,
    )) {
      if (keyOf(one) === keyOf(other)) join(one, other);
    }
    for (const [left, right] of grouped(free(a), free(b), keyOf))
      for (const [at, one] of left.entries()) join(one, right[at]);
  }
  for (const [key, least] of [
    ["route", 0],
    ["service", ALIKE],
  ] as const) {
    for (const [ones, others] of grouped(free(a), free(b), (call) => call[key])) {
      const likeness = (one?: KeyedCall, other?: KeyedCall): number => {
        const score = one && other ? bagLikeness(one.words(), other.words()) : 0;
        // The turns of a conversation share most of their requests, so it takes the answers to tell them apart.
        return one && other && score > least ? score + bagLikeness(one.answerWords(), other.answerWords()) : 0;
      };
      const pairs = pairAlike([...ones.keys()], [...others.keys()], (one, other) => likeness(ones[one], others[other]));
      for (const [one, other] of picked(pairs, ones, others)) join(one, other);
    }
  }
  return rowsOf(a, b, partners);
}

function picked(
  pairs: readonly Pair[],
  ones: readonly KeyedCall[],
  others: readonly KeyedCall[],
): [KeyedCall, KeyedCall][] {
  return pairs.flatMap(([first = -1, second = -1]): [KeyedCall, KeyedCall][] => {
    const [one, other] = [ones[first], others[second]];
    return one && other ? [[one, other]] : [];
  });
}

function grouped(
  a: readonly KeyedCall[],
  b: readonly KeyedCall[],
  keyOf: (call: KeyedCall) => string,
): Iterable<[KeyedCall[], KeyedCall[]]> {
  const groups = new Map<string, [KeyedCall[], KeyedCall[]]>(a.map((call) => [keyOf(call), [[], []]]));
  for (const call of a) groups.get(keyOf(call))?.[0].push(call);
  for (const call of b) groups.get(keyOf(call))?.[1].push(call);
  return groups.values();
}

function rowsOf(a: readonly KeyedCall[], b: readonly KeyedCall[], partners: ReadonlyMap<KeyedCall, KeyedCall>): Row[] {
  const addedAfter = new Map<KeyedCall | undefined, Row[]>();
  let added: Row[] = [];
  addedAfter.set(undefined, added);
  for (const call of b) {
    if (partners.has(call)) {
      added = [];
      addedAfter.set(partners.get(call), added);
    } else added.push({ b: call });
  }
  const rows = a.flatMap((one, at): Row[] => {
    const other = partners.get(one);
    const overtook = a
      .slice(Math.max(0, at - ORDER_WINDOW), at)
      .find((earlier) => precedes(earlier, one) && precedes(other, partners.get(earlier)));
    return [{ a: one, b: other, overtook: overtook?.call }, ...(addedAfter.get(one) ?? [])];
  });
  return [...(addedAfter.get(undefined) ?? []), ...rows];
}

/** Calls that overlap have no order. */
function precedes(first: KeyedCall | undefined, second: KeyedCall | undefined): boolean {
  if (!first || !second || first.call.seq > second.call.seq) return false;
  return first.call.request.time + durationOf(first.call) < second.call.request.time;
}
