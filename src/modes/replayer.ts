import { describeDivergence, nameOf } from "../match/describe-divergence.ts";
import { Matcher } from "../match/matcher.ts";
import { type Endpoint, formatEndpoint } from "../model/address.ts";
import type { BypassReason } from "../model/events.ts";
import type { Attempt, Exchange, Outcome, Responder, ResponsePart } from "../model/exchange.ts";
import { expectsContinue, type RequestHead } from "../model/http.ts";
import type { Divergence, DivergenceFacts } from "../model/report.ts";
import type { Call, Run } from "../model/run.ts";
import { within } from "../model/waiting.ts";
import { type Identified, Identifier } from "./identify.ts";
import { giveUpDeadline, Player } from "./player.ts";
import { ProgramInput } from "./program-input.ts";
import { refusal } from "./refusal.ts";
import { Timeline } from "./timeline.ts";

export interface ReplayerOptions {
  /** Demand the recorded order of requests. */
  readonly strict?: boolean;
  /** `recorded` keeps the gaps between a request, its answer and each chunk. */
  readonly pace?: "instant" | "recorded";
}

const CONTINUE: ResponsePart = { kind: "response", status: 100, reason: "Continue", version: "1.1", headers: [] };

/** Answers from a recording, or says why it can't. It never dials. */
export class Replayer implements Responder {
  readonly divergences: Divergence[] = [];
  readonly timeline: Timeline;
  readonly #run: Run;
  readonly #matcher: Matcher;
  readonly #identifier: Identifier;
  readonly #options: ReplayerOptions;

  private constructor(run: Run, matcher: Matcher, options: ReplayerOptions) {
    this.timeline = new Timeline(run);
    this.#run = run;
    this.#matcher = matcher;
    this.#identifier = new Identifier(run.calls, matcher);
    this.#options = options;
  }

  static async create(run: Run, options: ReplayerOptions): Promise<Replayer> {
    return new Replayer(run, await Matcher.create(run.calls), options);
  }

  get followed(): number {
    return this.#matcher.usedCount;
  }

  async connect({ endpoint, layer, offered, left }: Attempt): Promise<Outcome> {
    const calls = this.#matcher.callsTo(endpoint);
    const call = calls?.next;
    const last = calls?.calls.at(-1);
    if (call?.failure && failsAt(call) === layer) {
      const { failure } = call;
      if (this.#take(call)) return { failure };
      if (failure.side === "response") await this.timeline.turn(call, failure);
      else if (!(await within(giveUpDeadline(call, failure), left))) {
        this.#diverge({ kind: "no-answer", call: nameOf(call), cause: "gave-up" });
      }
      this.timeline.end(call);
      return { failure };
    }
    if (!call && last?.failure && failsAt(last) === layer) {
      const answers = calls?.calls.filter((other) => failsAt(other) === layer).length ?? 0;
      this.#diverge({ kind: "used-up", request: requestName(last.request), followed: this.followed, answers });
      return { failure: last.failure };
    }
    return { protocol: offered.find((protocol) => protocol === "http/1.1") };
  }

  async respond(exchange: Exchange): Promise<void> {
    const { request, program } = exchange;
    const input = new ProgramInput(exchange);
    const invitation = this.#invitation(request);
    if (invitation) await program.write([invitation]);
    const taken = await this.#identifier.identify(request, input, (identified) => this.#accept(request, identified));
    if ("message" in taken) return program.write(refusal(request, taken.message));
    const { call, matchedWhole } = taken;
    const [timeline, recordedPace] = [this.timeline, this.#options.pace === "recorded"];
    const player = new Player({ call, input, program, timeline, recordedPace, matchedWhole, continued: !!invitation });
    const facts = await player.play();
    timeline.end(call);
    if (facts) {
      const { message } = this.#diverge(facts);
      await program.write(
        player.answered ? [{ kind: "failure", reason: "reset", message }] : refusal(request, message),
      );
    }
    await input.drain();
  }

  bypass(endpoint: Endpoint, _reason: BypassReason): boolean {
    this.#diverge({ kind: "refused-connection", endpoint: formatEndpoint(endpoint) });
    return false;
  }

  /** Call once the program has ended. */
  finish(): void {
    this.timeline.stop();
    const unused = this.#run.calls.filter((call) => !this.#matcher.isUsed(call));
    if (unused.length > 0) this.#diverge({ kind: "never-made", calls: unused.map(nameOf) });
  }

  /** A program that sends `Expect` holds back the body that would tell which call this is. */
  #invitation(request: RequestHead): ResponsePart | undefined {
    if (!expectsContinue(request)) return undefined;
    const likely = this.#matcher.nextOnRoute(request);
    if (!likely) return CONTINUE;
    const first = likely.events.find((event) => event.kind === "response");
    return first?.status === 100 ? first : undefined;
  }

  #accept(head: RequestHead, { match, whole }: Identified): { call: Call; matchedWhole: boolean } | Divergence {
    if (match.kind === "found") return this.#take(match.call) ?? { call: match.call, matchedWhole: whole };
    const miss = { request: requestName(head), followed: this.followed };
    if (match.kind === "used-up") return this.#diverge({ kind: "used-up", ...miss, answers: match.answers });
    return this.#diverge({ kind: "unknown-request", ...miss, nearest: match.nearest && nameOf(match.nearest) });
  }

  /** Begins a call, unless that is a divergence. */
  #take(call: Call): Divergence | undefined {
    const expected = this.#matcher.next;
    if (this.#options.strict && expected && expected !== call) {
      return this.#diverge({ kind: "out-of-order", call: nameOf(call), expected: nameOf(expected) });
    }
    this.#matcher.use(call);
    this.timeline.begin(call);
    return undefined;
  }

  #diverge(facts: DivergenceFacts): Divergence {
    const divergence = describeDivergence(facts);
    this.divergences.push(divergence);
    this.timeline.stopExpecting();
    return divergence;
  }
}

function requestName({ method, url }: RequestHead): { method: string; url: string } {
  return { method, url };
}

/** The step at which a recorded connection failed. Undefined for a call that got as far as a request. */
function failsAt({ request, failure }: Call): Attempt["layer"] | undefined {
  if (request.method !== "CONNECT" || !failure) return undefined;
  return failure.reason === "certificate" || failure.reason === "tls" ? "tls" : "tcp";
}
