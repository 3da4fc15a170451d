import { requestChanges } from "../../../match/difference/request-changes.ts";
import { spellRequest } from "../../../match/difference/spelling.ts";
import { bagDistance, sketchDistance, sketchOf, wordBag } from "../../../match/difference/word-bag.ts";
import type { Change } from "../../../model/change.ts";
import type { RequestView } from "../../../model/request-view.ts";
import type { HttpCall } from "../../../model/run.ts";

const MOST_CANDIDATES = 5000;
/** How much one search reads of calls that no search has read before. */
const MOST_NEW_CHARACTERS = 4 << 20;
const FINALISTS = 3;

const sketches = new WeakMap<HttpCall, Int32Array>();

/**
 * The call whose request is most like this one, and what changed since. Candidates come in order of preference: ties go
 * to the earlier, and the last of very many aren't looked at.
 */
export function nearestCall(
  live: RequestView,
  candidates: Iterable<HttpCall>,
  viewOf: (call: HttpCall) => RequestView,
): { call: HttpCall; changes: Change[] } | undefined {
  const bag = wordBag(spellRequest(live));
  let best: { call: HttpCall; view: RequestView; distance: number } | undefined;
  for (const call of finalists(sketchOf(bag), onNearestRoute(live, candidates), viewOf)) {
    const view = viewOf(call);
    const distance = bagDistance(bag, wordBag(spellRequest(view)));
    if (!best || distance < best.distance) best = { call, view, distance };
  }
  return best && { call: best.call, changes: requestChanges(best.view, live) };
}

/** The calls with the same method and location; failing that, the same location, then the same origin, then all. */
function onNearestRoute({ method, location }: RequestView, candidates: Iterable<HttpCall>): HttpCall[] {
  const origin = /^[^/]*\/\/[^/]*\//.exec(location)?.[0] ?? location;
  const tiers: [HttpCall[], HttpCall[], HttpCall[], HttpCall[]] = [[], [], [], []];
  let seen = 0;
  for (const call of candidates) {
    const { request } = call;
    if (request.url.split("?", 1)[0] === location) tiers[request.method === method ? 0 : 1].push(call);
    else tiers[request.url.startsWith(origin) ? 2 : 3].push(call);
    if (++seen === MOST_CANDIDATES) break;
  }
  return tiers.find((tier) => tier.length > 0) ?? [];
}

/** The first call and those that seem nearest, in their order. */
function finalists(live: Int32Array, calls: readonly HttpCall[], viewOf: (call: HttpCall) => RequestView): HttpCall[] {
  if (calls.length <= FINALISTS + 1) return [...calls];
  const estimates: { call: HttpCall; distance: number }[] = [];
  let read = 0;
  for (const call of calls) {
    if (!sketches.has(call) && read < MOST_NEW_CHARACTERS) {
      const text = spellRequest(viewOf(call));
      read += text.length;
      sketches.set(call, sketchOf(wordBag(text)));
    }
    const sketch = sketches.get(call);
    if (sketch) estimates.push({ call, distance: sketchDistance(live, sketch) });
  }
  const nearest = estimates.sort((a, b) => a.distance - b.distance).slice(0, FINALISTS);
  return calls.filter((call, index) => index === 0 || nearest.some((estimate) => estimate.call === call));
}
