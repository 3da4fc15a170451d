import type { IgnoreRule } from "../../../match/ignore-rule.ts";
import type { Exchange, ResponsePart } from "../../../model/exchange.ts";
import { expectsContinue, type RequestHead } from "../../../model/http.ts";
import { type Call, type HttpCall, isHttp } from "../../../model/run.ts";
import type { CallFinder, FinderSettings, Identified, Script } from "../../answering.ts";
import { explainMiss, looseMatch } from "../match/explain-miss.ts";
import { idleRules } from "../match/idle-rules.ts";
import { Matcher } from "../match/matcher.ts";
import { decodedAnswerFor } from "./acceptable-answer.ts";
import { CONTINUE } from "./harmless-answer.ts";
import { HttpInput } from "./http-input.ts";
import { Identifier } from "./identify.ts";
import { HttpScript } from "./script.ts";

/** Finds HTTP requests among the recorded calls of one replay. */
export class HttpFinder implements CallFinder<RequestHead> {
  readonly #matcher: Matcher;
  readonly #identifier: Identifier;
  readonly #settings: FinderSettings;

  private constructor(matcher: Matcher, settings: FinderSettings) {
    this.#matcher = matcher;
    this.#identifier = new Identifier(matcher, settings.clock);
    this.#settings = settings;
  }

  static async create(calls: readonly HttpCall[], settings: FinderSettings): Promise<HttpFinder> {
    return new HttpFinder(await Matcher.create(calls, settings), settings);
  }

  async identify<T>(exchange: Exchange<RequestHead>, then: (identified: Identified) => T): Promise<T> {
    const { request, program } = exchange;
    const [matcher, { codecs, clock }] = [this.#matcher, this.#settings];
    const input = new HttpInput(exchange);
    const invitation = this.#invitation(request);
    if (invitation) await program.write([invitation]);
    return this.#identifier.identify(request, input, ({ match, whole, body }) => {
      function script(call: Call): Script {
        if (!isHttp(call)) throw new TypeError("only an HTTP call can answer an HTTP request");
        const decoded = decodedAnswerFor(request, call, codecs);
        const continued = invitation !== undefined;
        return new HttpScript({ call, request, input, matcher, clock, decoded, continued, matchedWhole: whole });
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
    return idleRules(this.#matcher.reader, this.#matcher.all.calls);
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
