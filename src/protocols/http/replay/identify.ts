import type { CallQueue } from "../../../match/call-queue.ts";
import { commonPrefixLength, NO_BYTES } from "../../../model/bytes.ts";
import type { Clock } from "../../../model/clock.ts";
import { expectsContinue, type RequestHead } from "../../../model/http.ts";
import { isGrpc } from "../../../model/http2.ts";
import { type HttpCall, readWhole, type StoredBytes, sizeOf } from "../../../model/run.ts";
import type { Match } from "../../answering.ts";
import type { ProgramInput } from "../../program-input.ts";
import type { Matcher } from "../match/matcher.ts";
import { BodyCollector, type RequestBody } from "../match/request-body.ts";

/** A request that has been silent this long may be waiting for its answer. */
const QUIET_MS = 50;
const QUIET_OUT_OF_TURN_MS = 1000;

/** A call that was answered, or failed, while its request was still being sent. */
interface OpenEnded {
  readonly call: HttpCall;
  /** What the program had sent by then. */
  readonly opening: readonly StoredBytes[];
  readonly requestEnds: boolean;
}

export interface Found {
  readonly match: Match<HttpCall>;
  /** Whether the whole request was compared. If not, it has been put back, to be compared as the call goes on. */
  readonly whole: boolean;
  /** As much as was read, to explain a miss. */
  readonly body: RequestBody;
}

/** Reads as much of a request as it takes to tell which recorded call it is. */
export class Identifier {
  readonly #matcher: Matcher;
  readonly #clock: Clock;
  readonly #openEnded = new Map<CallQueue<HttpCall> | undefined, OpenEnded[]>();

  constructor(matcher: Matcher, clock: Clock) {
    this.#clock = clock;
    this.#matcher = matcher;
    for (const call of matcher.all.calls) {
      const openEnded = asOpenEnded(call);
      if (!openEnded) continue;
      const route = matcher.routeOf(call.request);
      if (!this.#openEnded.get(route)?.push(openEnded)) this.#openEnded.set(route, [openEnded]);
    }
  }

  /** `then` runs in the same tick as the decision, so that two requests can't be found to be one call. */
  async identify<T>(request: RequestHead, input: ProgramInput, then: (found: Found) => T): Promise<T> {
    const body = new BodyCollector(this.#matcher.codecs, () => this.#matcher.nextOnRoute(request));
    const candidates = new Set(this.#openEnded.get(this.#matcher.routeOf(request)));
    const early = (call: HttpCall, ended: boolean): T => {
      const bytes = body.held();
      if (ended) input.putBack({ kind: "end" });
      if (bytes?.length) input.putBack({ kind: "data", bytes });
      return then({ match: { kind: "found", call }, whole: false, body: bytes ?? NO_BYTES });
    };
    for (;;) {
      const candidate = input.hasParts ? undefined : this.#firstFitting(candidates, body, input.gone);
      if (candidate && (input.gone || (await this.#awaitsAnswer(request, candidate, input)))) {
        if (!this.#matcher.isUsed(candidate.call)) return early(candidate.call, false);
        continue;
      }
      if (isGrpc(request) && (await this.#hasStalledUnmatched(request, body, input))) {
        return then({ match: { kind: "unknown" }, whole: false, body: body.finish() });
      }
      const part = await input.next();
      if (part?.kind === "data") {
        body.add(part.bytes);
        continue;
      }
      const whole = body.finish();
      const match = this.#matcher.find(request, whole);
      const unended = match.kind === "found" ? undefined : this.#firstFitting(candidates, body, !part);
      if (unended && (!unended.requestEnds || !part)) return early(unended.call, part !== undefined);
      return then({ match, whole: true, body: whole });
    }
  }

  async #awaitsAnswer(request: RequestHead, { call, requestEnds }: OpenEnded, input: ProgramInput): Promise<boolean> {
    // The start of a request may fit a later call, and the whole of it an earlier one.
    if (this.#matcher.nextOnRoute(request) !== call)
      return !(await this.#clock.within(QUIET_OUT_OF_TURN_MS, input.ready()));
    return !requestEnds || !(await this.#clock.within(QUIET_MS, input.ready()));
  }

  /** A stream that has gone quiet and can't become a recorded request is waiting for an answer, and won't end before. */
  async #hasStalledUnmatched(request: RequestHead, body: BodyCollector, input: ProgramInput): Promise<boolean> {
    if (input.hasParts || (await this.#clock.within(QUIET_OUT_OF_TURN_MS, input.ready()))) return false;
    const sent = body.held();
    return sent !== undefined && !this.#matcher.mayBecomeKnown(request, sent);
  }

  /** Drops the candidates that the bytes so far rule out. `cutShort`: no more bytes will come. */
  #firstFitting(candidates: Set<OpenEnded>, body: BodyCollector, cutShort: boolean): OpenEnded | undefined {
    for (const candidate of candidates) {
      const size = sizeOf(candidate.opening);
      if (body.size < size && !cutShort) continue;
      const sent = this.#matcher.isUsed(candidate.call) ? undefined : body.held();
      if (sent && commonPrefixLength(sent, readWhole(candidate.opening)) === Math.min(size, sent.length))
        return candidate;
      candidates.delete(candidate);
    }
    return undefined;
  }
}

function asOpenEnded(call: HttpCall): OpenEnded | undefined {
  const endsRequest = (event: HttpCall["events"][number]): boolean => event.kind === "end" && event.side === "request";
  const opening: StoredBytes[] = [];
  for (const event of call.events) {
    if (endsRequest(event)) return undefined;
    const invited = event.kind === "response" && event.status === 100 && expectsContinue(call.request);
    if (event.kind === "failure" || (event.kind === "response" && !invited)) break;
    if (event.kind === "data") opening.push(event.bytes);
  }
  return { call, opening, requestEnds: call.events.some(endsRequest) };
}
