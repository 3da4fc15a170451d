import type { Change } from "../model/change.ts";
import type { RequestView } from "../model/request-view.ts";
import type { Call, HttpCall } from "../model/run.ts";
import { requestChanges } from "./difference/request-changes.ts";
import { withoutNumbering } from "./difference/rpc-numbering.ts";
import { spellRequest } from "./difference/spelling.ts";
import { splitVarying } from "./difference/volatile.ts";
import { bagDistance, bothEnds, sketchDistance, sketchOf, wordBag } from "./difference/word-bag.ts";

const MOST_CANDIDATES = 5000;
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

const sketches = new WeakMap<Call, Words>();
const shapes = new WeakMap<HttpCall, string>();

/** As `nearestOf`, among the HTTP calls whose route is most like this request's. */
export function nearestCall(
  live: RequestView,
  candidates: Iterable<HttpCall>,
  viewOf: (call: HttpCall) => RequestView,
): { call: HttpCall; changes: Change[] } | undefined {
  return nearestOf(live, onNearestRoute(live, candidates), viewOf);
}

/**
 * The call whose request is most like this one, and what changed since. Candidates come in order of preference: ties go
 * to the earlier, and the last of very many aren't looked at.
 */
export function nearestOf<Recorded extends Call>(
  live: RequestView,
  candidates: readonly Recorded[],
  viewOf: (call: Recorded) => RequestView,
): { call: Recorded; changes: Change[] } | undefined {
  const words = wordsOf(textOf(live));
  let best: { call: Recorded; view: RequestView; distance: number } | undefined;
  for (const call of finalists(sketchesOf(words), candidates.slice(0, MOST_CANDIDATES), viewOf)) {
    const view = viewOf(call);
    const distance = weighed(bagDistance, words, wordsOf(textOf(view)));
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
function onNearestRoute({ method, location }: RequestView, candidates: Iterable<HttpCall>): HttpCall[] {
  const [origin, shape] = [/^[^/]*\/\/[^/]*\//.exec(location)?.[0] ?? location, shapeOf(location)];
  const tiers: [HttpCall[], HttpCall[], HttpCall[], HttpCall[]] = [[], [], [], []];
  let seen = 0;
  for (const call of candidates) {
    const { request } = call;
    if (!shapes.has(call)) shapes.set(call, shapeOf(request.url));
    if (shapes.get(call) === shape) tiers[request.method === method ? 0 : 1].push(call);
    else tiers[request.url.startsWith(origin) ? 2 : 3].push(call);
    if (++seen === MOST_CANDIDATES) break;
  }
  return tiers.find((tier) => tier.length > 0) ?? [];
}

/** The first call and those that seem nearest, in their order. */
function finalists<Recorded extends Call>(
  live: Words,
  calls: readonly Recorded[],
  viewOf: (call: Recorded) => RequestView,
): Recorded[] {
  if (calls.length <= FINALISTS + 1) return [...calls];
  const estimates: { call: Recorded; distance: number }[] = [];
  let read = 0;
  for (const call of calls) {
    if (!sketches.has(call) && read < MOST_NEW_CHARACTERS) {
      const text = textOf(viewOf(call));
      read += text.length;
      sketches.set(call, sketchesOf(wordsOf(text)));
    }
    const sketch = sketches.get(call);
    if (sketch) estimates.push({ call, distance: weighed(sketchDistance, live, sketch) });
  }
  const nearest = estimates.sort((a, b) => a.distance - b.distance).slice(0, FINALISTS);
  return calls.filter((call, index) => index === 0 || nearest.some((estimate) => estimate.call === call));
}

function textOf(view: RequestView): string {
  return spellRequest({ ...view, content: withoutNumbering(view.content) });
}

function wordsOf(text: string): Words {
  const { steady, varying } = splitVarying(bothEnds(text));
  return { steady: wordBag(steady), varying: wordBag(varying) };
}

function sketchesOf({ steady, varying }: Words): Words {
  return { steady: sketchOf(steady), varying: sketchOf(varying) };
}

function weighed(distance: (a: Int32Array, b: Int32Array) => number, a: Words, b: Words): number {
  return distance(a.steady, b.steady) * STEADY_WEIGHT + distance(a.varying, b.varying);
}
