import { type Endpoint, formatEndpoint } from "../model/address.ts";
import type { CallHead } from "../model/call-head.ts";
import { pendingChannel } from "../model/channels.ts";
import type { BypassReason, Origin } from "../model/events.ts";
import type { Attempt, Channel, Exchange, Outcome, Part, Responder } from "../model/exchange.ts";
import { failureOf } from "../model/failure.ts";
import type { ForkOutcome } from "../model/kept-run.ts";
import { type Call, endpointOf, targetOf } from "../model/run.ts";
import { deferred } from "../model/waiting.ts";
import type { Match } from "../protocols/answering.ts";
import { answeringOf, isRoutine, protocolOf } from "../protocols/protocols.ts";
import { channelPair } from "./channel-pair.ts";
import { USUAL_ALPN } from "./connection-replayer.ts";
import { type ForkPlan, isBeforeFork, isForkCall, mayGoLive, overlapsForkCall } from "./fork-plan.ts";
import { PlaceholderGuard } from "./placeholder-guard.ts";
import type { Cut } from "./player.ts";
import type { Recorder } from "./recorder.ts";
import type { Detour, Replayer } from "./replayer.ts";
import { whatServersLack } from "./unseen-writes.ts";

/** A changed call may overtake the last calls before the fork point, if they were made at the same time. */
const OVERTAKING_MS = 2000;

/** Who answers a call. `recording` also stands for the replayer's refusal, when it has no answer. */
type Choice = "recording" | "given" | "live";

/**
 * Comes with a call that isn't known to be the forked request's or job's own. If the recording has no answer, this
 * is asked whether the run is stuck without one. If not, the call is never answered.
 */
type IsNeeded = () => Promise<boolean>;

interface Trace {
  origin: Origin;
}

/** Records a new run, in which each call is answered by the recording, by the user, or by the real server. */
export class Forker implements Responder {
  readonly replayer: Replayer;
  /** How many calls each source has answered. */
  readonly #tally: Record<Origin["source"], number> = { recording: 0, given: 0, live: 0, refused: 0 };
  /** Whether the run has come to the fork point. */
  #reached = false;
  readonly #recorder: Recorder;
  readonly #plan: ForkPlan;
  readonly #guard: PlaceholderGuard;
  readonly #reaching = deferred();
  /** The first live call to each server. */
  readonly #wentLive = new Map<string, CallHead>();
  /** The calls that are still to be made before the fork point, last first. */
  readonly #before: Call[];
  /** The subscriptions that were replayed, and that the real servers don't have yet. */
  readonly #resuming = new Set<Promise<Channel>>();
  /** One for each call that is being replayed and may prove to be a lasting one. A live call shows that its time has come. */
  readonly #handovers = new Set<(isDue: boolean) => void>();
  /** Calls from before the fork point that were still waiting there, and so went live after all. */
  readonly #unblocked = new Set<Call>();
  /** The servers that were refused to a call from outside the forked request or job, since nobody had named them. */
  readonly #unnamed = new Set<string>();
  #answerPending: boolean;

  constructor(recorder: Recorder, replayer: Replayer, plan: ForkPlan) {
    this.#recorder = recorder;
    this.replayer = replayer;
    this.#plan = plan;
    this.#guard = new PlaceholderGuard(plan.missingSecrets);
    this.#answerPending = plan.answer !== undefined;
    const { ledger, skippable } = replayer.progress;
    this.#before = ledger.calls.filter((call) => isBeforeFork(plan, call) && !skippable.has(call)).reverse();
    this.#checkReached();
  }

  async connect(attempt: Attempt): Promise<Outcome> {
    const live = this.#isLive(attempt.endpoint);
    const dial = live ? attempt.dial : () => this.#connectOffline(attempt);
    const originOf = this.#counting({ origin: { source: live ? "live" : "recording" } });
    const outcome = await this.#recorder.connect({ ...attempt, dial }, originOf);
    this.#checkReached();
    return { ...outcome, mayGoLive: this.#mayGoLive(attempt.endpoint) };
  }

  lookup(host: string, resolve: () => Promise<string[]>): Promise<readonly string[]> {
    const live = this.#isLive({ host, port: 443 });
    return this.#recorder.lookup(host, live ? resolve : async () => [...(await this.replayer.lookup(host))]);
  }

  bypass(endpoint: Endpoint, reason: BypassReason, process?: string, isOutside = false): boolean {
    const isLive = this.#reached && this.#mayGoLive(endpoint) && (!isOutside || this.#isNamed(endpoint));
    const passes = isLive || this.replayer.bypass(endpoint, reason, process);
    if (!passes && isOutside && reason !== "unused") this.#noteUnnamed(endpoint);
    return (passes || reason === "unused") && this.#recorder.bypass(endpoint, reason);
  }

  datagram(endpoint: Endpoint, sender: string | undefined): boolean {
    const isLive = this.#reached && this.#mayGoLive(endpoint);
    return (isLive ? this.#recorder : this.replayer).datagram(endpoint, sender);
  }

  respond(exchange: Exchange, isNeeded?: IsNeeded): Promise<void> {
    if (this.replayer.ignores(targetOf(exchange.request))) return this.replayer.respond(exchange);
    const trace: Trace = { origin: { source: "refused" } };
    const forward = (parts: readonly Part[]): Channel =>
      !isNeeded && this.#isLive(targetOf(exchange.request))
        ? this.#goLive(exchange, parts, trace)
        : this.#tryRecording(exchange, parts, trace, isNeeded);
    return this.#recorder.respond({ ...exchange, forward }, this.#counting(trace));
  }

  /** Whether a call to no host, such as a command, would go live now. */
  get isLiveHere(): boolean {
    return this.#isLive(undefined);
  }

  /** Ends every wait of the replay. Call it once the program has ended. */
  stop(): void {
    this.replayer.progress.timeline.stop();
  }

  outcome(): ForkOutcome {
    const { divergences, ledger } = this.replayer.progress;
    const replayed = new Set([...ledger.used].filter((call) => !this.#unblocked.has(call)));
    return {
      reached: this.#reached,
      answered: this.#tally,
      divergences,
      withheld: [...this.#guard.objections, ...[...this.#unnamed].map(describeUnnamed)],
      lacking: whatServersLack(this.#wentLive.values(), replayed),
      notes: this.replayer.allowances(),
    };
  }

  async #connectOffline(attempt: Attempt): Promise<Outcome> {
    // A recorded failure at the fork point would keep the request from us, and with it the made-up answer.
    if (!this.#reached || !this.#answerPending || attempt.layer === "request") return this.replayer.connect(attempt);
    return { protocol: attempt.offered.includes(USUAL_ALPN) ? USUAL_ALPN : attempt.offered[0] };
  }

  #goLive(exchange: Exchange, parts: readonly Part[], trace: Trace): Channel {
    trace.origin = { source: "live" };
    const server = `${protocolOf(exchange.request).name} ${endpointOf(exchange.request)}`;
    if (!this.#wentLive.has(server)) this.#wentLive.set(server, exchange.request);
    for (const handOver of this.#handovers) handOver(true);
    const forward = (): Channel =>
      this.#guard.forward(exchange, parts, () => {
        trace.origin = { source: "refused" };
      });
    // This call may cause news, which a subscription that came after it would miss.
    return this.#resuming.size === 0 ? forward() : pendingChannel(Promise.all(this.#resuming).then(forward));
  }

  /** Has the real server take up a replayed subscription at the fork point. */
  #resumeAtFork(resume: () => Promise<Channel>): Promise<Channel> {
    const resumed = this.#reaching.promise.then(resume);
    this.#resuming.add(resumed);
    void resumed.then(() => this.#resuming.delete(resumed));
    return resumed;
  }

  /** The replayer acts as the server. If the call turns out to be the real one's, what was sent so far is sent again. */
  #tryRecording(exchange: Exchange, arrived: readonly Part[], trace: Trace, isNeeded?: IsNeeded): Channel {
    const { request } = exchange;
    const pair = channelPair(arrived);
    let sent: Part[] | undefined = [...arrived];
    let live: Channel | undefined;
    let resumed: Promise<Channel> | undefined;
    const answered = deferred<boolean>();
    const { at, recordedThere } = this.#plan;
    const resume = exchange.resume && this.#mayGoLive(targetOf(request)) ? exchange.resume : undefined;
    let latest = 0;
    const isPastFork = (): boolean =>
      at === "divergence" ? this.#reached : latest >= (recordedThere?.time ?? Infinity);
    /** The recorded call of one that may block, for as long as none of its answer has been played. */
    let blocked: Call | undefined;
    const unblock = (): void => {
      if (live || !blocked || !isPastFork()) return;
      this.#unblocked.add(blocked);
      live = pendingChannel(this.#reaching.promise.then(() => this.#goLive(exchange, arrived, trace)));
      pair.close();
    };
    const play = (parts: readonly Part[]): Promise<void> => {
      blocked = undefined;
      return pair.server.write(parts);
    };
    const handOver = (isDue: boolean, isAnswered = false): void => {
      if (live || !resume || !(isDue || isPastFork()) || !(exchange.isResumable?.() ?? (resumed && isAnswered))) return;
      live = pendingChannel(resumed ?? resume());
      pair.close();
    };
    const cut: Cut = (time, isAnswered) => {
      latest = time;
      unblock();
      handOver(false, isAnswered);
      return live !== undefined;
    };
    // Such a fork point comes while the replay is waiting, and so between two events.
    if (resume && at === "divergence" && !exchange.isResumable) {
      void this.#reaching.promise.then(async () => handOver(false, await answered.promise));
    }
    const follow = (match: Match, loosely: () => Call | undefined): boolean => {
      const choice = this.#choose(request, match, isNeeded !== undefined);
      if (choice === "live") {
        live = this.#goLive(exchange, sent ?? [], trace);
        pair.close();
      } else if (choice === "given" && this.#plan.answer) {
        trace.origin = { source: "given" };
        this.#answerPending = false;
        void pair.server.write(answeringOf(request).givenAnswer(request, this.#plan.answer));
      } else {
        const call = match.kind === "found" ? match.call : loosely();
        if (call) trace.origin = { source: "recording", from: call.seq };
        else if (match.kind === "made-up") trace.origin = { source: "recording" };
        if (exchange.mayBlock && !isNeeded && this.#mayGoLive(targetOf(request))) blocked = call;
        if (blocked && at === "divergence") void this.#reaching.promise.then(unblock);
        if (call && resume && exchange.isResumable) this.#handovers.add(handOver);
        else if (call && resume) resumed = this.#resumeAtFork(resume);
      }
      sent = undefined;
      // The replayer takes its call as soon as this returns.
      queueMicrotask(() => this.#checkReached());
      return choice !== "recording";
    };
    const followIfNeeded = async (ask: IsNeeded, match: Match, loosely: () => Call | undefined): Promise<boolean> => {
      if (!(await ask())) return true;
      const target = targetOf(request);
      if (match.kind !== "used-up" && !this.#isNamed(target)) this.#noteUnnamed(target);
      else if (match.kind !== "used-up" && at === "divergence") this.#reach();
      return follow(match, loosely);
    };
    const detour: Detour = (match, loosely) => {
      if (match.kind === "found" || match.kind === "made-up") return follow(match, loosely);
      if (isNeeded) return loosely() ? follow(match, loosely) : followIfNeeded(isNeeded, match, loosely);
      if (this.#reached) return follow(match, loosely);
      const nearest = loosely();
      if (nearest && !overlapsForkCall(this.#plan, nearest)) return follow(match, () => nearest);
      if (this.#plan.at === "divergence") this.#reach();
      if (this.#reached) return follow(match, loosely);
      return this.replayer.progress.timeline.clock
        .within(OVERTAKING_MS, this.#reaching.promise)
        .then(() => follow(match, loosely));
    };
    this.replayer
      .respond({ ...exchange, arrived, program: { read: pair.server.read, write: play } }, detour, cut)
      .catch((error: unknown) => pair.server.write([{ kind: "failure", ...failureOf(error) }]))
      .then(() => this.#handovers.delete(handOver));
    return {
      async read(): Promise<readonly Part[]> {
        const parts = await pair.client.read();
        answered.resolve(true);
        return parts.length === 0 && live ? live.read() : parts;
      },
      write(parts): Promise<void> {
        sent?.push(...parts);
        if (parts.some(({ kind }) => kind === "failure")) blocked = undefined;
        return (live ?? pair.client).write(parts);
      },
    };
  }

  #choose(request: CallHead, match: Match, isOutside: boolean): Choice {
    const found = match.kind === "found" ? match.call : undefined;
    const isChangedForkCall = !isOutside && this.#reached && isForkCall(this.#plan, request);
    if ((found ? found.seq === this.#plan.at : isChangedForkCall) && this.#answerPending) return "given";
    // What repeats a call of the start-up is a request for more work, whichever servers were named.
    const isNew = !found && match.kind !== "used-up";
    if (isOutside && !(isNew && this.#isNamed(targetOf(request)))) return "recording";
    if (found && !isRoutine(found) && this.#isStillToReplay(found)) return "recording";
    return this.#reached && this.#mayGoLive(targetOf(request)) ? "live" : "recording";
  }

  #isLive(endpoint: Endpoint | undefined): boolean {
    if (!this.#reached || this.#answerPending || !this.#mayGoLive(endpoint)) return false;
    const next = endpoint && this.replayer.progress.ledger.callsTo(endpoint)?.next;
    return !next || !this.#isStillToReplay(next);
  }

  /** The fork point doesn't wait for a call that may be skipped. Should that call come after all, it is replayed. */
  #isStillToReplay(call: Call): boolean {
    return this.#plan.at !== "divergence" && isBeforeFork(this.#plan, call);
  }

  #mayGoLive(endpoint: Endpoint | undefined): boolean {
    return mayGoLive(this.#plan, endpoint) && !this.replayer.ignores(endpoint);
  }

  /** Whether the user has asked for this very server to go live. */
  #isNamed(endpoint: Endpoint | undefined): boolean {
    return this.#plan.liveHosts !== "all" && this.#mayGoLive(endpoint);
  }

  #noteUnnamed(endpoint: Endpoint | undefined): void {
    if (endpoint && this.#plan.liveHosts === "all") this.#unnamed.add(formatEndpoint(endpoint));
  }

  /** For the recorder to call once an answer has begun, when its origin is settled. */
  #counting(trace: Trace): (() => Origin) | undefined {
    if (!this.#plan.keepsOrigins) return undefined;
    return () => {
      this.#tally[trace.origin.source]++;
      return trace.origin;
    };
  }

  #checkReached(): void {
    const { used } = this.replayer.progress.ledger;
    for (let call = this.#before.at(-1); call && used.has(call); call = this.#before.at(-1)) this.#before.pop();
    if (this.#before.length === 0 && this.#plan.at !== "divergence") this.#reach();
  }

  #reach(): void {
    this.#reached = true;
    this.#reaching.resolve();
    for (const handOver of this.#handovers) handOver(false);
    this.replayer.progress.timeline.stopExpecting();
  }
}

function describeUnnamed(server: string): string {
  return `${server} was called from outside the request or job, and could have given out real work; to allow that, give --live ${server}, and --live for each other server that the fork needs`;
}
