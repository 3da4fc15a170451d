import type { CallQueue } from "../../../match/call-queue.ts";
import { canonicalContent, canonicalRoute } from "../../../match/canonical.ts";
import { requestChanges } from "../../../match/difference/request-changes.ts";
import { nearestCall, shapeOf } from "../../../match/nearest.ts";
import { SearchAllowance } from "../../../match/search-allowance.ts";
import type { RequestHead } from "../../../model/http.ts";
import { remembered } from "../../../model/remembered.ts";
import type { RequestName } from "../../../model/report.ts";
import type { RequestView } from "../../../model/request-view.ts";
import type { HttpCall } from "../../../model/run.ts";
import type { Nearest } from "../../answering.ts";
import type { Matcher } from "./matcher.ts";
import type { RequestBody } from "./request-body.ts";

/** Made at a replay's first miss. */
const callsByLikeness = new WeakMap<Matcher, Map<string, CallQueue<HttpCall>>>();
const allowanceOf = remembered((_: Matcher) => new SearchAllowance());

/** The recorded call that a request which matched none was most likely meant to be. */
export function explainMiss(matcher: Matcher, request: RequestHead, body: RequestBody): Nearest<HttpCall> | undefined {
  const [route, location] = [matcher.routeOf(request), matcher.callsAt(request)];
  const alike = callsLike(matcher, request);
  const next = matcher.next ? [matcher.next] : [];
  const groups = [route, location, alike];
  const { from } = allowanceOf(matcher);
  const calls = distinct(
    ...[from, 0].flatMap((seq) => groups.map((group) => group?.unused(seq))),
    ...groups.map((group) => group?.used()),
    next,
  );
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
  const conditionsOf = conditionsReader(matcher);
  const wanted = conditionsOf(request);
  function* usable(): Generator<HttpCall> {
    const groups = [matcher.routeOf(request), matcher.callsAt(request)];
    const { from } = allowanceOf(matcher);
    for (const call of distinct(...[from, 0].flatMap((seq) => groups.map((group) => group?.unused(seq))))) {
      if (conditionsOf(call.request) === wanted) yield call;
    }
  }
  return nearestAmong(matcher, request, body, usable());
}

const conditionsReader = remembered(({ reader }: Matcher) =>
  remembered((head: RequestHead) =>
    reader
      .head(head)
      .conditions.map(([name]) => name)
      .join(),
  ),
);

function nearestAmong(
  matcher: Matcher,
  request: RequestHead,
  body: RequestBody,
  calls: Iterable<HttpCall>,
): Nearest<HttpCall> | undefined {
  const { reader } = matcher;
  const live = reader.request(request, body);
  const allowance = allowanceOf(matcher);
  const nearest = nearestCall(live, allowance.take(calls), (call): RequestView => reader.call(call));
  allowance.found(nearest?.call);
  if (!nearest || !reader.hasGaps(nearest.call)) return nearest;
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
