import { describeDivergence, nameOf } from "../match/describe-divergence.ts";
import { Matcher } from "../match/matcher.ts";
import { type Endpoint, formatEndpoint, splitUrl } from "../model/address.ts";
import type { BypassReason } from "../model/events.ts";
import type { Attempt, Exchange, Outcome, Responder, ResponsePart } from "../model/exchange.ts";
import type { Failure } from "../model/failure.ts";
import { expectsContinue, type RequestHead } from "../model/http.ts";
import type { Divergence, DivergenceFacts } from "../model/report.ts";
import type { Call, Run } from "../model/run.ts";
import { within } from "../model/waiting.ts";
import { type Identified, Identifier } from "./identify.ts";
import { giveUpDeadline, Player } from "./player.ts";
import { ProgramInput } from "./program-input.ts";
import { RecordedNetwork } from "./recorded-network.ts";
import { refusal } from "./refusal.ts";
import { Timeline } from "./timeline.ts";

export interface ReplayerOptions {
  /** Demand the recorded order of requests. */
  readonly strict?: boolean;
  /** `recorded` keeps the gaps between a request, its answer and each chunk. */
  readonly pace?: "instant" | "recorded";
  /** Someone may be holding the program in a debugger, so its next message is worth any wait. */
  readonly attended?: boolean;
}

const REFUSED: Failure = { reason: "refused", message: "the connection was refused" };
const CONTINUE: ResponsePart = { kind: "response", status: 100, reason: "Continue", version: "1.1", headers: [] };

/** Answers from a recording, or says why it can't. It never dials. */
export class Replayer implements Responder {
  readonly divergences: Divergence[] = [];
  readonly timeline: Timeline;
  readonly network: RecordedNetwork;
  /** The calls that the program is expected to make. */
  readonly calls: readonly Call[];
  readonly notes = new Set<string>();
  readonly #refused = new Set<string>();
  readonly #matcher: Matcher;
  readonly #identifier: Identifier;
  readonly #options: ReplayerOptions;

  private constructor(
    run: Run,
    network: RecordedNetwork,
    calls: readonly Call[],
    matcher: Matcher,
    options: ReplayerOptions,
  ) {
    this.timeline = new Timeline(run);
    this.network = network;
    this.calls = calls;
    for (const call of run.calls) if (network.isWaitForOwnServer(call)) this.timeline.end(call);
    this.#matcher = matcher;
    this.#identifier = new Identifier(calls, matcher);
    this.#options = options;
  }

  static async create(run: Run, options: ReplayerOptions): Promise<Replayer> {
    const network = new RecordedNetwork(run);
    const calls = run.calls.filter((call) => !network.isWaitForOwnServer(call));
    return new Replayer(run, network, calls, await Matcher.create(calls), options);
  }

  get followed(): number {
    return this.#matcher.usedCount;
  }

  hasCallsTo(endpoint: Endpoint): boolean {
    return this.#matcher.callsTo(endpoint) !== undefined;
  }

  async lookup(host: string): Promise<readonly string[]> {
    return this.network.lookup(host);
  }

  async connect({ endpoint, layer, offered, left }: Attempt): Promise<Outcome> {
    const calls = this.#matcher.callsTo(endpoint);
    if (this.#awaitsOwnServer(endpoint)) return { failure: REFUSED };
    if (!calls && this.network.isUnrecorded(endpoint) && !this.bypass(endpoint, "not-http"))
      return { failure: REFUSED };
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
    const recorded = (call ?? last)?.request.version === "2" ? "h2" : "http/1.1";
    return { protocol: offered.includes(recorded) ? recorded : offered[0], hasCalls: calls !== undefined };
  }

  async respond(exchange: Exchange): Promise<void> {
    const { request, program } = exchange;
    const url = this.network.hasOwnServers ? splitUrl(request.url) : undefined;
    if (url && this.#awaitsOwnServer(url)) return program.write([{ kind: "failure", ...REFUSED }]);
    const input = new ProgramInput(exchange);
    const invitation = this.#invitation(request);
    if (invitation) await program.write([invitation]);
    const taken = await this.#identifier.identify(request, input, (identified) => this.#accept(request, identified));
    if ("message" in taken) return program.write(refusal(request, taken.message));
    const { call, matchedWhole } = taken;
    const { pace, attended = false } = this.#options;
    const manner = { recordedPace: pace === "recorded", attended, matchedWhole, continued: invitation !== undefined };
    const player = new Player({ call, request, input, program, timeline: this.timeline, ...manner });
    const facts = await player.play();
    this.timeline.end(call);
    if (facts) await player.breakOff(this.#diverge(facts).message);
    await input.drain();
  }

  bypass(endpoint: Endpoint, reason: BypassReason): boolean {
    const name = formatEndpoint(endpoint);
    if (reason === "passthrough") this.notes.add(`connections to ${name} went live, as allowed`);
    else if (reason === "rejected") this.notes.add(`the program rejected our certificate for ${name}`);
    else if (reason !== "own" && !this.#refused.has(name)) {
      this.#refused.add(name);
      this.#diverge({ kind: "refused-connection", endpoint: name });
    }
    return reason === "passthrough" || reason === "own";
  }

  /** Call once the program has ended. */
  finish(): void {
    this.timeline.stop();
    const unused = this.calls.filter((call) => !this.#matcher.isUsed(call));
    if (unused.length > 0) this.#diverge({ kind: "never-made", calls: unused.map(nameOf) });
  }

  #awaitsOwnServer(endpoint: Endpoint): boolean {
    if (this.hasCallsTo(endpoint) || !this.network.mayBeOwnServer(endpoint)) return false;
    this.notes.add(`${formatEndpoint(endpoint)} was refused while no server of the program's own listened there`);
    return true;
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
