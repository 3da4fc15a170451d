import { nameOf } from "../match/describe-divergence.ts";
import { Matcher } from "../match/matcher.ts";
import { type Endpoint, splitUrl } from "../model/address.ts";
import type { BypassReason } from "../model/events.ts";
import type { Attempt, Exchange, Outcome, Responder, ResponsePart } from "../model/exchange.ts";
import { expectsContinue, type RequestHead } from "../model/http.ts";
import type { Divergence } from "../model/report.ts";
import type { Call, Run } from "../model/run.ts";
import { ConnectionReplayer, REFUSED } from "./connection-replayer.ts";
import { type Identified, Identifier } from "./identify.ts";
import { Player } from "./player.ts";
import { ProgramInput } from "./program-input.ts";
import { Progress } from "./progress.ts";
import { RecordedNetwork } from "./recorded-network.ts";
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
  readonly progress: Progress;
  readonly network: RecordedNetwork;
  readonly connections: ConnectionReplayer;
  readonly #identifier: Identifier;
  readonly #recordedPace: boolean;

  private constructor(progress: Progress, network: RecordedNetwork, options: ReplayerOptions) {
    this.progress = progress;
    this.network = network;
    this.connections = new ConnectionReplayer(progress, network);
    this.#identifier = new Identifier(progress.calls, progress.matcher);
    this.#recordedPace = options.pace === "recorded";
  }

  static async create(run: Run, options: ReplayerOptions): Promise<Replayer> {
    const [network, timeline] = [new RecordedNetwork(run), new Timeline(run)];
    const calls = run.calls.filter((call) => !network.isKnock(call));
    for (const call of run.calls) if (network.isKnock(call)) timeline.end(call);
    return new Replayer(
      new Progress(calls, await Matcher.create(calls), timeline, options.strict ?? false),
      network,
      options,
    );
  }

  async lookup(host: string): Promise<readonly string[]> {
    return this.network.lookup(host);
  }

  connect(attempt: Attempt): Promise<Outcome> {
    return this.connections.connect(attempt);
  }

  bypass(endpoint: Endpoint, reason: BypassReason): boolean {
    return this.connections.bypass(endpoint, reason);
  }

  async respond(exchange: Exchange): Promise<void> {
    const { request, program } = exchange;
    const { timeline } = this.progress;
    const url = this.network.hasOwnServers ? splitUrl(request.url) : undefined;
    if (url && this.connections.awaitsOwnServer(url)) return program.write([{ kind: "failure", ...REFUSED }]);
    const input = new ProgramInput(exchange);
    const invitation = this.#invitation(request);
    if (invitation) await program.write([invitation]);
    const taken = await this.#identifier.identify(request, input, (identified) => this.#accept(request, identified));
    if ("message" in taken) return program.write(refusal(request, taken.message));
    const manner = { recordedPace: this.#recordedPace, continued: invitation !== undefined };
    const player = new Player({ ...taken, request, input, program, timeline, ...manner });
    const facts = await player.play();
    timeline.end(taken.call);
    if (facts) await player.breakOff(this.progress.diverge(facts).message);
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

  #accept(
    { method, url }: RequestHead,
    { match, whole }: Identified,
  ): { call: Call; matchedWhole: boolean } | Divergence {
    const { progress } = this;
    if (match.kind === "found") return progress.take(match.call) ?? { call: match.call, matchedWhole: whole };
    const miss = { request: { method, url }, followed: progress.followed };
    if (match.kind === "used-up") return progress.diverge({ kind: "used-up", ...miss, answers: match.answers });
    return progress.diverge({ kind: "unknown-request", ...miss, nearest: match.nearest && nameOf(match.nearest) });
  }
}
