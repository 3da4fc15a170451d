import { canonicalRoute, contentKeys } from "../../match/canonical.ts";
import { canonicalAnswer } from "../../match/difference/answer-changes.ts";
import { spellRequest } from "../../match/difference/spelling.ts";
import { type WordBag, wordBag } from "../../match/difference/word-bag.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { ResentObject } from "../../model/request-view.ts";
import { type Call, endpointOf } from "../../model/run.ts";
import { keyFor } from "../../model/strings.ts";
import type { CallViews } from "../../protocols/protocol.ts";
import type { KeyedCall } from "./alignment.ts";

interface Keying {
  /** Only if answers are read by other rules than requests. */
  readonly answerViews?: CallViews;
  /** Gets what is new in each request, and each answer. Those texts are too large to keep and slow to make again. */
  readonly onText?: (text: string) => void;
}

/** Prepares the calls of one run for alignment. */
export function callKeys(views: CallViews, codecs: Codecs, keying: Keying): (call: Call) => KeyedCall {
  const { answerViews = views, onText } = keying;
  const contentKey = contentKeys(codecs);
  const told = new WeakSet<ResentObject>();
  const wasTold = (item: ResentObject): boolean => {
    const was = told.has(item);
    told.add(item);
    return was;
  };
  const answerText = (call: Call): string => canonicalAnswer(answerViews.answer(call));
  return (call) => {
    const [request, answer] = [views.request(call), answerText(call)];
    onText?.(spellRequest(request, wasTold));
    onText?.(answer);
    let words: WordBag | undefined;
    let answerWords: WordBag | undefined;
    return {
      call,
      requestKey: keyFor(codecs, canonicalRoute(request) + contentKey(request.content)),
      answerKey: keyFor(codecs, answer),
      route: `${request.method} ${request.location}`,
      service: `${request.method} ${endpointOf(call.request)}`,
      words: () => (words ??= wordBag(spellRequest(views.request(call)))),
      answerWords: () => (answerWords ??= wordBag(answerText(call))),
    };
  };
}
