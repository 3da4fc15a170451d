import { decodedAnswerFor } from "../match/acceptable-answer.ts";
import { nameOf } from "../match/describe-divergence.ts";
import { explainMiss, looseMatch } from "../match/explain-miss.ts";
import type { MatchOptions } from "../match/match-options.ts";
import { type Match, Matcher } from "../match/matcher.ts";
import { type Endpoint, splitUrl } from "../model/address.ts";
import type { Codecs } from "../model/codecs.ts";
import type { BypassReason } from "../model/events.ts";
import type { Attempt, Exchange, Outcome, Responder, ResponsePart } from "../model/exchange.ts";
import { type HostPattern, listedHosts } from "../model/host-pattern.ts";
import { expectsContinue, type RequestHead } from "../model/http.ts";
import type { Divergence } from "../model/report.ts";
import { type Call, type Run, targetOf } from "../model/run.ts";
import type { Sanitizer } from "../model/sanitizer.ts";
import { ConnectionReplayer, REFUSED } from "./connection-replayer.ts";
import { answerHarmlessly, CONTINUE } from "./harmless-answer.ts";
import { type Identified, Identifier } from "./identify.ts";
import { Player } from "./player.ts";
import { ProgramInput } from "./program-input.ts";
import { Progress } from "./progress.ts";
import { RecordedNetwork } from "./recorded-network.ts";
import { refusal } from "./refusal.ts";
import { Timeline } from "./timeline.ts";

export interface ReplayerOptions extends MatchOptions {
  /** Applied to recorded and live requests alike, so that another credential makes no other request. */
  readonly sanitizer?: Sanitizer;
  /** Give a changed request the nearest unused answer, and report that. */
  readonly loose?: boolean;
  /** Demand the recorded order of requests. */
  readonly strict?: boolean;
  /** `recorded` keeps the gaps between a request, its answer and each chunk. */
  readonly pace?: "instant" | "recorded";
  /** Leaves the other calls out of the recording. */
  expects?(call: Call): boolean;
  /** Calls that are one step, asked in two ways: making either uses up both. */
  readonly twins?: ReadonlyMap<Call, Call>;
}

/** Told which call a request is, before it is taken. True if the request is answered elsewhere. Only a miss may wait. */
export type Detour = (match: Match) => boolean | Promise<boolean>;

interface Taken {
  readonly call: Call;
  readonly matchedWhole: boolean;
}

const EVENTS_READ_AHEAD = 6;

type Given = ReplayerOptions & { readonly codecs: Codecs };
type Settings = Given & { readonly ignoresHost: HostPattern | undefined };

/** Answers from a recording, or says why it can't. It never dials. */
export class Replayer implements Responder {
  readonly progress: Progress;
  readonly network: RecordedNetwork;
  readonly connections: ConnectionReplayer;
  readonly #identifier: Identifier;
  readonly #options: Settings;

  private constructor(progress: Progress, network: RecordedNetwork, options: Settings) {
    this.progress = progress;
    this.network = network;
    this.connections = new ConnectionReplayer(progress, network);
    this.#identifier = new Identifier(progress.calls, progress.matcher);
    this.#options = options;
  }

  static async create(run: Run, given: Given): Promise<Replayer> {
    const { ignoreHosts = [] } = given;
    const options = {
      ...given,
      ignoresHost: ignoreHosts.length > 0 ? listedHosts("ignore-host", ignoreHosts) : undefined,
    };
    const [network, timeline] = [new RecordedNetwork(run), new Timeline(run)];
    const isExpected = (call: Call): boolean =>
      !network.isKnock(call) && !isIgnored(options, targetOf(call.request)) && (options.expects?.(call) ?? true);
    const calls = run.calls.filter(isExpected);
    for (const call of run.calls) if (!isExpected(call)) timeline.end(call);
    return new Replayer(
      new Progress(calls, await Matcher.create(calls, options), timeline, options.strict ?? false, options.twins),
      network,
      options,
    );
  }

  /** Whether the replay has nothing to say for this endpoint, so that the user may allow it to go live. */
  isOutside(endpoint: Endpoint): boolean {
    return !this.ignores(endpoint) && !this.connections.hasCallsTo(endpoint);
  }

  /** Whether what goes there neither counts nor goes out. */
  ignores(endpoint: Endpoint | undefined): boolean {
    return isIgnored(this.#options, endpoint);
  }

  async lookup(host: string): Promise<readonly string[]> {
    return this.network.lookup(host);
  }

  connect(attempt: Attempt): Promise<Outcome> {
    if (this.ignores(attempt.endpoint)) return Promise.resolve({ protocol: attempt.offered[0], mayIdle: true });
    return this.connections.connect(attempt);
  }

  bypass(endpoint: Endpoint, reason: BypassReason): boolean {
    if (reason !== "own" && this.ignores(endpoint)) return false;
    return this.connections.bypass(endpoint, reason);
  }

  async respond(exchange: Exchange, detour?: Detour): Promise<void> {
    const { request, program } = exchange;
    const { timeline, matcher } = this.progress;
    if (this.#options.ignoresHost && this.ignores(targetOf(request))) return answerHarmlessly(exchange);
    const url = this.network.hasOwnServers ? splitUrl(request.url) : undefined;
    if (url && this.connections.awaitsOwnServer(url)) return program.write([{ kind: "failure", ...REFUSED }]);
    const input = new ProgramInput(exchange);
    const invitation = this.#invitation(request);
    if (invitation) await program.write([invitation]);
    const taken = await this.#identifier.identify(request, input, (identified) => {
      const unlessDiverted = (diverted: boolean): Taken | Divergence | undefined =>
        diverted ? undefined : this.#accept(request, identified);
      const diverted = detour?.(identified.match) ?? false;
      return typeof diverted === "boolean" ? unlessDiverted(diverted) : diverted.then(unlessDiverted);
    });
    if (!taken) return input.drain();
    if ("message" in taken) return program.write(refusal(request, taken.message));
    const manner = { recordedPace: this.#options.pace === "recorded", continued: invitation !== undefined };
    const decoded = decodedAnswerFor(request, taken.call, this.#options.codecs);
    const player = new Player({ ...taken, request, input, program, timeline, matcher, decoded, ...manner });
    const facts = await player.play();
    timeline.end(taken.call);
    if (facts) await player.breakOff(this.progress.diverge(facts).message);
    if (matcher.next) readAhead(matcher.next);
    await input.drain();
  }

  /** Call once the program has ended. */
  finish(): void {
    this.connections.finish();
    this.progress.finish();
  }

  /** A program that sends `Expect` holds back the body that would tell which call this is. */
  #invitation(request: RequestHead): ResponsePart | undefined {
    if (!expectsContinue(request)) return undefined;
    const likely = this.progress.matcher.nextOnRoute(request);
    if (!likely) return CONTINUE;
    const first = likely.events.find((event) => event.kind === "response");
    return first?.status === 100 ? first : undefined;
  }

  #accept(request: RequestHead, { match, whole, body }: Identified): Taken | Divergence {
    const { progress } = this;
    if (match.kind === "found") return progress.take(match.call) ?? { call: match.call, matchedWhole: whole };
    const { matcher, followed } = progress;
    const miss = { request: matcher.reader.name(request), followed };
    const loose = this.#options.loose && whole ? looseMatch(matcher, request, body) : undefined;
    if (loose) {
      progress.diverge({ kind: "loose-match", ...miss, nearest: nameOf(loose.call), changes: loose.changes });
      return progress.take(loose.call) ?? { call: loose.call, matchedWhole: true };
    }
    if (match.kind === "used-up") return progress.diverge({ kind: "used-up", ...miss, answers: match.answers });
    const nearest = explainMiss(matcher, request, body);
    const closest = nearest && { nearest: nameOf(nearest.call), changes: nearest.changes };
    return progress.diverge({ kind: "unknown-request", ...miss, ...closest });
  }
}

/** Brings the start of a call into the file's cache, while the program is busy with the answer before it. */
function readAhead({ events }: Call): void {
  try {
    for (const event of events.slice(0, EVENTS_READ_AHEAD)) if (event.kind === "data") event.bytes.read();
  } catch {
    // The call itself will meet the same damage, and report it.
  }
}

function isIgnored({ ignoresHost }: Settings, endpoint: Endpoint | undefined): boolean {
  return endpoint !== undefined && (ignoresHost?.(endpoint) ?? false);
}
