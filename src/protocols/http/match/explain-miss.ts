import type { CallQueue } from "../../../match/call-queue.ts";
import { canonicalContent, canonicalRoute } from "../../../match/canonical.ts";
import { requestChanges } from "../../../match/difference/request-changes.ts";
import { nearestCall, shapeOf } from "../../../match/nearest.ts";
import type { RequestHead } from "../../../model/http.ts";
import type { RequestName } from "../../../model/report.ts";
import type { RequestView } from "../../../model/request-view.ts";
import type { HttpCall } from "../../../model/run.ts";
import type { Nearest } from "../../answering.ts";
import type { Matcher } from "./matcher.ts";
import type { RequestBody } from "./request-body.ts";

/** Made at a replay's first miss. */
const callsByLikeness = new WeakMap<Matcher, Map<string, CallQueue<HttpCall>>>();

/** The recorded call that a request which matched none was most likely meant to be. */
export function explainMiss(matcher: Matcher, request: RequestHead, body: RequestBody): Nearest<HttpCall> | undefined {
  const [route, location] = [matcher.routeOf(request), matcher.callsAt(request)];
  const alike = callsLike(matcher, request);
  const next = matcher.next ? [matcher.next] : [];
  const groups = [route, location, alike];
  const calls = distinct(...groups.map((group) => group?.unused()), ...groups.map((group) => group?.used()), next);
  return nearestAmong(matcher, request, body, calls);
}

/** The calls whose URL differs only in times and ids, or else those to the same step under another base URL. */
function callsLike(matcher: Matcher, request: RequestHead): CallQueue<HttpCall> | undefined {
  const keysOf = ({ method, url }: RequestName): string[] => {
    const shape = shapeOf(url);
    return [`${method} ${shape}`, `${method} ${shape.slice(shape.lastIndexOf("/"))}`];
  };
  const index = callsByLikeness.get(matcher) ?? matcher.all.groupedBy((call) => keysOf(call.request));
  callsByLikeness.set(matcher, index);
  return keysOf(matcher.reader.name(request))
    .map((key) => index.get(key))
    .find(Boolean);
}

/** The nearest unused call with the same method and path, whose answer could serve this request. */
export function looseMatch(matcher: Matcher, request: RequestHead, body: RequestBody): Nearest<HttpCall> | undefined {
  // A 304, a 206 or a 101 is of no use to a request that didn't ask for one.
  const conditionsOf = (head: RequestHead): string =>
    matcher.reader
      .head(head)
      .conditions.map(([name]) => name)
      .join();
  const wanted = conditionsOf(request);
  function* usable(): Generator<HttpCall> {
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
  calls: Iterable<HttpCall>,
): Nearest<HttpCall> | undefined {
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

function* distinct(...groups: (Iterable<HttpCall> | undefined)[]): Generator<HttpCall> {
  const seen = new Set<HttpCall>();
  for (const group of groups) {
    for (const call of group ?? []) {
      if (!seen.has(call)) yield call;
      seen.add(call);
    }
  }
}
