import type { Change } from "../model/change.ts";
import type { RequestHead } from "../model/http.ts";
import type { RequestView } from "../model/request-view.ts";
import type { Call } from "../model/run.ts";
import { canonicalContent, canonicalRoute } from "./canonical.ts";
import { requestChanges } from "./difference/request-changes.ts";
import type { Matcher } from "./matcher.ts";
import { nearestCall } from "./nearest.ts";
import type { RequestBody } from "./request-body.ts";

export interface Nearest {
  readonly call: Call;
  readonly changes: Change[];
}

/** The recorded call that a request which matched none was most likely meant to be. */
export function explainMiss(matcher: Matcher, request: RequestHead, body: RequestBody): Nearest | undefined {
  const [route, location] = [matcher.routeOf(request), matcher.callsAt(request)];
  const next = matcher.next ? [matcher.next] : [];
  return nearestAmong(
    matcher,
    request,
    body,
    distinct(route?.unused(), location?.unused(), route?.used(), location?.used(), next),
  );
}

/** The nearest unused call with the same method and path, whose answer could serve this request. */
export function looseMatch(matcher: Matcher, request: RequestHead, body: RequestBody): Nearest | undefined {
  // A 304, a 206 or a 101 is of no use to a request that didn't ask for one.
  const conditionsOf = (head: RequestHead): string =>
    matcher.reader
      .head(head)
      .conditions.map(([name]) => name)
      .join();
  const wanted = conditionsOf(request);
  function* usable(): Generator<Call> {
    for (const call of distinct(matcher.routeOf(request)?.unused(), matcher.callsAt(request)?.unused())) {
      if (conditionsOf(call.request) === wanted) yield call;
    }
  }
  return nearestAmong(matcher, request, body, usable());
}

function nearestAmong(
  matcher: Matcher,
  request: RequestHead,
  body: RequestBody,
  calls: Iterable<Call>,
): Nearest | undefined {
  const { reader } = matcher;
  const live = reader.request(request, body);
  const nearest = nearestCall(live, calls, (call): RequestView => reader.call(call));
  if (!nearest) return undefined;
  // What a pattern took out of the recording is no change, and mustn't be shown.
  const filled = reader.requestLike(nearest.call, request, body);
  const isSame =
    canonicalRoute(filled) === canonicalRoute(live) &&
    canonicalContent(filled.content) === canonicalContent(live.content);
  return isSame ? nearest : { call: nearest.call, changes: requestChanges(reader.call(nearest.call), filled) };
}

function* distinct(...groups: (Iterable<Call> | undefined)[]): Generator<Call> {
  const seen = new Set<Call>();
  for (const group of groups) {
    for (const call of group ?? []) {
      if (!seen.has(call)) yield call;
      seen.add(call);
    }
  }
}
