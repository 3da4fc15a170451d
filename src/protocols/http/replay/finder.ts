import type { IgnoreRule } from "../../../match/ignore-rule.ts";
import type { Exchange, ResponsePart } from "../../../model/exchange.ts";
import { expectsContinue, type RequestHead } from "../../../model/http.ts";
import { type Call, type HttpCall, isHttp } from "../../../model/run.ts";
import type { CallFinder, FinderSettings, Identified, OnLooseMessage, Script } from "../../answering.ts";
import { explainMiss, looseMatch } from "../match/explain-miss.ts";
import { idleRules } from "../match/idle-rules.ts";
import { Matcher } from "../match/matcher.ts";
import { decodedAnswerFor } from "./acceptable-answer.ts";
import { CONTINUE } from "./harmless-answer.ts";
import { HttpInput } from "./http-input.ts";
import { Identifier } from "./identify.ts";
import { RpcAnswers } from "./rpc-answers.ts";
import { HttpScript } from "./script.ts";
import { noteToolResults } from "./tool-result-notes.ts";

/** Finds HTTP requests among the recorded calls of one replay. */
export class HttpFinder implements CallFinder<RequestHead> {
  readonly #matcher: Matcher;
  readonly #identifier: Identifier;
  readonly #settings: FinderSettings;
  /** Only where a request can match though its id has changed. */
  readonly #rpcAnswers: RpcAnswers | undefined;

  constructor(calls: readonly HttpCall[], settings: FinderSettings) {
    const matcher = new Matcher(calls, settings);
    this.#matcher = matcher;
    this.#identifier = new Identifier(matcher, settings.clock);
    this.#settings = settings;
    this.#rpcAnswers =
      settings.loose || settings.ignore?.length ? new RpcAnswers(matcher.all.calls, settings) : undefined;
  }

  async identify<T>(exchange: Exchange<RequestHead>, then: (identified: Identified) => T): Promise<T> {
    const { request, program } = exchange;
    const [matcher, rpcAnswers, { codecs, clock, onNote }] = [this.#matcher, this.#rpcAnswers, this.#settings];
    const input = new HttpInput(exchange);
    const invitation = this.#invitation(request);
    if (invitation) await program.write([invitation]);
    return this.#identifier.identify(request, input, ({ match, whole, body }) => {
      function script(call: Call, onLooseMessage?: OnLooseMessage): Script {
        if (!isHttp(call)) throw new TypeError("only an HTTP call can answer an HTTP request");
        if (whole && match.kind === "found") noteToolResults(matcher, call, request, body, onNote);
        const changed = rpcAnswers?.answerFor(call, request, body, program) ?? decodedAnswerFor(request, call, codecs);
        const continued = invitation !== undefined;
        const playback = { call, request, input, matcher, clock, changed, continued, onLooseMessage, onNote };
        return new HttpScript({ ...playback, matchedWhole: whole });
      }
      return then({
        match,
        input,
        script,
        name: () => matcher.reader.name(request),
        nearest: () => explainMiss(matcher, request, body),
        looseMatch: () => (whole ? looseMatch(matcher, request, body) : undefined),
      });
    });
  }

  idleRules(): readonly IgnoreRule[] {
    const { reader, exact, all } = this.#matcher;
    return idleRules(reader, all.calls).filter((rule) => exact?.reader.idleRules.has(rule) ?? true);
  }

  /** A program that sends `Expect: 100-continue` holds back the body that would tell which call this is. */
  #invitation(request: RequestHead): ResponsePart | undefined {
    if (!expectsContinue(request)) return undefined;
    const likely = this.#matcher.nextOnRoute(request);
    if (!likely) return CONTINUE;
    const first = likely.events.find((event) => event.kind === "response");
    return first?.status === 100 ? first : undefined;
  }
}
