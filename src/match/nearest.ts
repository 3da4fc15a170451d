import type { Change } from "../model/change.ts";
import { remembered } from "../model/remembered.ts";
import type { RequestView, ResentObject } from "../model/request-view.ts";
import type { Call, HttpCall } from "../model/run.ts";
import { canonicalJson } from "./canonical.ts";
import { requestChanges } from "./difference/request-changes.ts";
import { withoutNumbering } from "./difference/rpc-numbering.ts";
import { spellRequest } from "./difference/spelling.ts";
import { splitVarying } from "./difference/volatile.ts";
import { addSketch, bagDistance, bothEnds, sketchDistance, sketchOf, wordBag } from "./difference/word-bag.ts";

/** How much one search reads of calls that no search has read before. */
const MOST_NEW_CHARACTERS = 4 << 20;
const FINALISTS = 3;
/** More than a request has words, so that times and ids decide only between calls that are otherwise as near. */
const STEADY_WEIGHT = 1 << 22;

/**
 * A request's words, as bags or as sketches. Times and ids are kept apart, because they say little of which call was
 * meant: a program that skips a question is given that question's time and id for the next one.
 */
interface Words {
  readonly steady: Int32Array;
  readonly varying: Int32Array;
}

/** A request as the objects that it resends, and the text of all else. */
interface Parts {
  readonly text: string;
  readonly resent: readonly ResentObject[];
}

const sketches = new WeakMap<Call, Words>();
const shapes = new WeakMap<HttpCall, string>();

/** As `nearestOf`, among the HTTP calls whose route is most like this request's. */
export function nearestCall(
  live: RequestView,
  candidates: readonly HttpCall[],
  viewOf: (call: HttpCall) => RequestView,
): { call: HttpCall; changes: Change[] } | undefined {
  return nearestOf(live, onNearestRoute(live, candidates), viewOf);
}

/**
 * The call whose request is most like this one, and what changed since. Candidates come in order of preference: ties go
 * to the earlier. A `SearchAllowance` keeps them few enough.
 */
export function nearestOf<Recorded extends Call>(
  live: RequestView,
  candidates: readonly Recorded[],
  viewOf: (call: Recorded) => RequestView,
): { call: Recorded; changes: Change[] } | undefined {
  const liveParts = partsOf(live);
  const liveWords = wordsOf(liveParts.text);
  let best: { call: Recorded; view: RequestView; distance: number } | undefined;
  for (const call of finalists(() => sketchesOf(liveParts, liveWords), candidates, viewOf)) {
    const view = viewOf(call);
    const distance = distanceBetween(liveParts, liveWords, partsOf(view));
    if (!best || distance < best.distance) best = { call, view, distance };
  }
  return best && { call: best.call, changes: requestChanges(best.view, live) };
}

/** A URL without its query, and without the times and ids in its path. */
export function shapeOf(url: string): string {
  const [, origin = "", path = ""] = /^([^/]*\/\/[^/?]*)?([^?]*)/.exec(url) ?? [];
  return origin + splitVarying(path).steady;
}

/** The calls with the same method and shape of URL; failing that, the same shape, then the same origin, then all. */
function onNearestRoute({ method, location }: RequestView, candidates: readonly HttpCall[]): HttpCall[] {
  const [origin, shape] = [/^[^/]*\/\/[^/]*\//.exec(location)?.[0] ?? location, shapeOf(location)];
  const tiers: [HttpCall[], HttpCall[], HttpCall[], HttpCall[]] = [[], [], [], []];
  for (const call of candidates) {
    const { request } = call;
    if (!shapes.has(call)) shapes.set(call, shapeOf(request.url));
    if (shapes.get(call) === shape) tiers[request.method === method ? 0 : 1].push(call);
    else tiers[request.url.startsWith(origin) ? 2 : 3].push(call);
  }
  return tiers.find((tier) => tier.length > 0) ?? [];
}

/** The first call and those that seem nearest, in their order. */
function finalists<Recorded extends Call>(
  sketchOfLive: () => Words,
  calls: readonly Recorded[],
  viewOf: (call: Recorded) => RequestView,
): Recorded[] {
  if (calls.length <= FINALISTS + 1) return [...calls];
  const estimates: { call: Recorded; distance: number }[] = [];
  const live = sketchOfLive();
  let read = 0;
  for (const call of calls) {
    if (!sketches.has(call) && read < MOST_NEW_CHARACTERS) {
      const parts = partsOf(viewOf(call));
      read += parts.resent.reduce((size, item) => size + canonicalJson(item).length, parts.text.length);
      sketches.set(call, sketchesOf(parts, wordsOf(parts.text)));
    }
    const sketch = sketches.get(call);
    if (sketch) estimates.push({ call, distance: weighed(sketchDistance, live, sketch) });
  }
  const nearest = estimates.sort((a, b) => a.distance - b.distance).slice(0, FINALISTS);
  return calls.filter((call, index) => index === 0 || nearest.some((estimate) => estimate.call === call));
}

function partsOf(view: RequestView): Parts {
  const resent: ResentObject[] = [];
  const text = spellRequest({ ...view, content: withoutNumbering(view.content) }, (item) => resent.push(item) > 0);
  return { text, resent };
}

function wordsOf(text: string): Words {
  const { steady, varying } = splitVarying(bothEnds(text));
  return { steady: wordBag(steady), varying: wordBag(varying) };
}

/** An object that both hold adds nothing to the distance, so its words are left out. */
function distanceBetween(live: Parts, liveWords: Words, recorded: Parts): number {
  const surplus = new Map<ResentObject, number>();
  for (const item of live.resent) surplus.set(item, (surplus.get(item) ?? 0) + 1);
  for (const item of recorded.resent) surplus.set(item, (surplus.get(item) ?? 0) - 1);
  const [onlyLive, onlyRecorded] = [[live.text], [recorded.text]];
  for (const [item, count] of surplus)
    for (let left = Math.abs(count); left > 0; left--) (count > 0 ? onlyLive : onlyRecorded).push(canonicalJson(item));
  return weighed(bagDistance, onlyLive.length > 1 ? wordsOf(onlyLive.join()) : liveWords, wordsOf(onlyRecorded.join()));
}

function sketchesOfWords({ steady, varying }: Words): Words {
  return { steady: sketchOf(steady), varying: sketchOf(varying) };
}

function addSketches(sum: Words, other: Words, times: 1 | -1): void {
  addSketch(sum.steady, other.steady, times);
  addSketch(sum.varying, other.varying, times);
}

const sketchesOfResent = remembered((item: ResentObject) => sketchesOfWords(wordsOf(canonicalJson(item))));

/** The sum over the latest request's objects. The next request mostly has the same ones in the same places. */
const latest: { resent: readonly ResentObject[]; readonly sum: Words } = {
  resent: [],
  sum: sketchesOfWords(wordsOf("")),
};

/** `words` are those of the parts' text. */
function sketchesOf({ resent }: Parts, words: Words): Words {
  for (let at = 0; at < Math.max(resent.length, latest.resent.length); at++) {
    const [old, item] = [latest.resent[at], resent[at]];
    if (old && old !== item) addSketches(latest.sum, sketchesOfResent(old), -1);
    if (item && old !== item) addSketches(latest.sum, sketchesOfResent(item), 1);
  }
  latest.resent = resent;
  const whole = sketchesOfWords(words);
  addSketches(whole, latest.sum, 1);
  return whole;
}

function weighed(distance: (a: Int32Array, b: Int32Array) => number, a: Words, b: Words): number {
  return distance(a.steady, b.steady) * STEADY_WEIGHT + distance(a.varying, b.varying);
}
