import { Blanker } from "../../../match/blanker.ts";
import { type AnswerView, answerChanges } from "../../../match/difference/answer-changes.ts";
import type { IgnoreRule } from "../../../match/ignore-rule.ts";
import { significantFields } from "../../../match/read-content.ts";
import type { Change } from "../../../model/change.ts";
import type { Field } from "../../../model/request-view.ts";
import { bodyPieces, type HttpCall, readWhole, sizeOf } from "../../../model/run.ts";
import { RequestReader, type RequestReaderSettings } from "../match/request-reader.ts";
import { viewAnswer } from "./view-answer.ts";

/** These say how or when a response travelled, or follow from its body, which is compared by its meaning. */
const INCIDENTAL =
  /^(?:date|expires|age|server|connection|keep-alive|transfer-encoding|content-(?:length|encoding)|etag|server-timing|trace(?:parent|state|response)|sentry-trace|baggage)$/i;

export interface ResponseComparison {
  readonly changes: Change[];
  /** The rules that let something pass. */
  readonly applied: IgnoreRule[];
}

/** How the response that a server gives now differs from the one that it gave to the same request. */
export function compareResponses(
  recorded: HttpCall,
  now: HttpCall,
  settings: RequestReaderSettings,
): ResponseComparison {
  const { ignore = [], codecs, sanitizer } = settings;
  const [reader, blanker] = [new RequestReader({ ...settings, ignoreToolResults: false }), new Blanker(ignore)];
  // Where the client left or the recording stops, there is no telling what would have followed.
  const isCut = !recorded.finished || recorded.failure?.side === "request";
  if (isCut && !recorded.response) return { changes: [], applied: [] };
  const [before, after] = [recorded, now].map((call): AnswerView => {
    const view = viewAnswer(isCut ? cutAt(call, sizeOf(bodyPieces(recorded, "response"))) : call, reader, codecs);
    const trailers = isCut ? [] : call.events.flatMap((event) => (event.kind === "end" ? (event.trailers ?? []) : []));
    const given = [...(call.response?.headers ?? []), ...trailers];
    const headers = (sanitizer?.head({ ...call.request, headers: given }).headers ?? given)
      .filter(([name]) => !INCIDENTAL.test(name))
      .map(([name, value]): Field => [name.toLowerCase(), value]);
    return { ...view, headers: significantFields(headers, "header", blanker) };
  }) as [AnswerView, AnswerView];
  const changes = answerChanges(before, after).map((change) =>
    change.path.startsWith("header ") ? { ...change, ignore: change.path.replace(" ", ":") } : change,
  );
  const isApplied = (rule: IgnoreRule): boolean => !reader.idleRules.has(rule) || !blanker.idle.has(rule);
  return { changes, applied: ignore.filter((rule) => !rule.inOutput && !rule.inFiles && isApplied(rule)) };
}

/** The call as if its response had ended well after this many bytes. */
function cutAt(call: HttpCall, size: number): HttpCall {
  const body = readWhole(bodyPieces(call, "response")).subarray(0, size);
  const bytes = { size: body.length, read: () => body };
  const data = { kind: "data", time: 0, call: call.seq, side: "response", bytes } as const;
  return { ...call, failure: undefined, finished: true, events: [call.request, data] };
}
