import { builtInRules, describeAgentRules } from "../match/agent-rules.ts";
import { CallLedger } from "../match/call-ledger.ts";
import { describeIdleRule } from "../match/ignore-rule.ts";
import type { MatchSettings } from "../match/match-settings.ts";
import { OwedCalls } from "../match/owed-calls.ts";
import type { Endpoint } from "../model/address.ts";
import type { Clock } from "../model/clock.ts";
import type { Codecs } from "../model/codecs.ts";
import type { BypassReason } from "../model/events.ts";
import type { Attempt, Exchange, Outcome, Responder } from "../model/exchange.ts";
import type { Divergence } from "../model/report.ts";
import { type Call, type Run, targetOf } from "../model/run.ts";
import type { Sanitizer } from "../model/sanitizer.ts";
import { isServed, isSpare } from "../model/scope.ts";
import type { Identified, Match, Nearest, OnLooseMessage, Script } from "../protocols/answering.ts";
import { answeringOf, descriptionOf, isRoutine, nameOf } from "../protocols/protocols.ts";
import { CallFinders } from "./call-finders.ts";
import { ConnectionReplayer, REFUSED } from "./connection-replayer.ts";
import type { EffectPlayer } from "./effect-player.ts";
import { type Cut, Player } from "./player.ts";
import { Progress, type ProgressRules } from "./progress.ts";
import { RecordedNetwork } from "./recorded-network.ts";
import { Timeline } from "./timeline.ts";

export type { MatchSettings };

export interface ReplayerSettings extends MatchSettings, ProgressRules {
  /** Applied to recorded and live requests alike, so that another credential makes no other request. */
  readonly sanitizer?: Sanitizer;
  /** Give a changed request the nearest unused answer, and report that. */
  readonly loose?: boolean;
  /** `recorded` keeps the gaps between a request, its answer and each chunk. */
  readonly pace?: "instant" | "recorded";
  /** A protocol may keep a call waiting, to find out whether the program has changed its order. */
  readonly judgesOrder?: boolean;
  /** Leaves the other calls out of the recording. */
  expects?(call: Call): boolean;
}

/**
 * Lets a fork answer a request in some other way. It is told which recorded call the request is, before that call is
 * used up, and returns true if it answers the request itself. For a request that matches it must decide at once,
 * because another request could take the same call while it waited. `loosely` gives the call that would answer a
 * changed request just now.
 */
export type Detour = (match: Match, loosely: () => Call | undefined) => boolean | Promise<boolean>;

/** A call that has been given to a request. */
interface Taken {
  readonly call: Call;
  readonly script: Script;
}

type Accepted = Taken | Divergence | Extract<Match, { kind: "made-up" }>;

const EVENTS_READ_AHEAD = 6;

type Settings = ReplayerSettings & { readonly codecs: Codecs; readonly clock: Clock };

/** Answers from a recording, or says why it can't. It never dials. */
export class Replayer implements Responder {
  readonly progress: Progress;
  readonly network: RecordedNetwork;
  readonly connections: ConnectionReplayer;
  /** Set where recorded calls changed files in the workspace. */
  effects: EffectPlayer | undefined;
  readonly #finders: CallFinders;
  readonly #options: Settings;

  private constructor(progress: Progress, network: RecordedNetwork, finders: CallFinders, options: Settings) {
    this.progress = progress;
    this.network = network;
    this.connections = new ConnectionReplayer(progress, network);
    this.#finders = finders;
    this.#options = options;
  }

  static async create(run: Run, given: Settings): Promise<Replayer> {
    const options = { ...given, ignore: [...builtInRules(run.start), ...(given.ignore ?? [])] };
    const [network, timeline] = [new RecordedNetwork(run), new Timeline(run, options.clock)];
    const isExpected = (call: Call): boolean =>
      !isServed(call) &&
      !network.isStartUpProbe(call) &&
      !isIgnored(options, targetOf(call.request)) &&
      (options.expects?.(call) ?? true);
    const routine = new Set(run.calls.filter(isRoutine));
    const calls = run.calls.filter((call) => routine.has(call) || isExpected(call));
    const ledger = new CallLedger(
      calls.filter((call) => !routine.has(call)),
      [...routine],
    );
    for (const call of run.calls) if (!isExpected(call)) timeline.end(call);
    for (const call of routine) timeline.leaveOut(call);
    const isOwn = (call: Call): boolean => isExpected(call) && !isSpare(call) && !options.maySkip?.(call);
    const owed = new OwedCalls(options.alternatives ? [] : [...routine].filter(isOwn), (call) =>
      descriptionOf(call).owedAs?.(call),
    );
    const progress = new Progress(ledger, owed, timeline, options);
    const onSwapped = (call: Call, expected: Call): void =>
      void progress.diverge({ kind: "out-of-order", call: nameOf(call), expected: nameOf(expected) });
    const finders = await CallFinders.create(calls, {
      ...options,
      used: ledger.used,
      onNote: (note) => progress.excused.push(note),
      onHint: (hint) => progress.hints.push(hint),
      onSwapped: options.judgesOrder ? onSwapped : undefined,
      onReordered: options.strict ? onSwapped : undefined,
      onUnordered: (call) => timeline.end(call),
    });
    return new Replayer(progress, network, finders, options);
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

  bypass(endpoint: Endpoint, reason: BypassReason, process?: string): boolean {
    if (reason !== "own" && this.ignores(endpoint)) return false;
    return this.connections.bypass(endpoint, reason, process);
  }

  datagram(endpoint: Endpoint, sender: string | undefined): boolean {
    if (sender !== undefined && !this.ignores(endpoint)) this.connections.noteDropped(endpoint, sender);
    return false;
  }

  async respond(exchange: Exchange, detour?: Detour, cut?: Cut): Promise<void> {
    const { request, program } = exchange;
    const { timeline, ledger } = this.progress;
    const { ignoreHosts, pace, clock } = this.#options;
    const answering = answeringOf(request);
    if (ignoreHosts && this.ignores(targetOf(request))) return answering.answerHarmlessly(exchange, clock);
    const target = this.network.hasOwnServers ? targetOf(request) : undefined;
    if (target && this.connections.awaitsOwnServer(target, exchange.process))
      return program.write([{ kind: "failure", ...REFUSED }]);
    const [identified, taken] = await this.#finders.of(request).identify(exchange, (found) => {
      const unlessDiverted = (diverted: boolean): [Identified, Accepted | undefined] => [
        found,
        diverted ? undefined : (this.#strayLogin(found, exchange) ?? this.#accept(found, exchange.process)),
      ];
      const diverted = detour?.(found.match, () => this.#looseMatch(found)?.call) ?? false;
      return typeof diverted === "boolean" ? unlessDiverted(diverted) : diverted.then(unlessDiverted);
    });
    const { input } = identified;
    if (!taken) return input.drain();
    if ("message" in taken)
      return program.write(identified.inPlaceOfRefusal?.() ?? answering.refusal(request, taken.message));
    if ("parts" in taken) return program.write(taken.parts);
    const { call, script } = taken;
    if (exchange.closing) timeline.letLast(call, exchange.closing);
    // A call that is made for real changes the files itself.
    const effects = script.runInstead ? undefined : this.effects;
    effects?.begin(call);
    const onStep = effects && ((time: number): void => effects.reach(time));
    const recordedPace = pace === "recorded";
    const facts = await new Player({ call, script, input, program, timeline, recordedPace, cut, onStep }).play();
    effects?.end(call);
    timeline.end(call);
    // A spare call may have been copied while it was still under way, as a subscription always is.
    if (facts && !(facts.kind === "no-answer" && isSpare(call)))
      await program.write(script.breakOff(this.progress.diverge(facts).message));
    if (ledger.next) readAhead(ledger.next);
    await input.drain();
  }

  /** Call once the program has ended. */
  finish(crashed?: boolean): void {
    this.connections.finish();
    const idle = this.#finders.idleRules().filter(({ builtIn }) => !builtIn);
    for (const note of [...this.allowances(), ...idle.map(describeIdleRule)]) this.progress.notes.add(note);
    this.progress.finish(crashed);
  }

  /** Notes on what was let pass: by a known agent's rules, and inside tool results. */
  allowances(): string[] {
    const builtIn = (this.#options.ignore ?? []).filter((rule) => rule.builtIn && !rule.inOutput);
    const idle = builtIn.length > 0 ? this.#finders.idleRules() : [];
    const applied = builtIn.filter((rule) => !idle.includes(rule));
    return [...describeAgentRules(applied, "requests"), ...this.progress.excused];
  }

  #looseMatch(identified: Identified): Nearest | undefined {
    return this.#options.loose ? identified.looseMatch() : undefined;
  }

  #strayLogin(identified: Identified, { request }: Exchange): Accepted | undefined {
    const target = this.network.hasStrayLogins && identified.match.kind !== "found" ? targetOf(request) : undefined;
    const parts = target && !this.connections.hasCallsTo(target) ? identified.inPlaceOfRefusal?.() : undefined;
    return parts && { kind: "made-up", parts };
  }

  /** The call that answers a request, now used up, or else the reason why none does. */
  #accept(identified: Identified, process: string | undefined): Accepted {
    const [{ progress }, { match }] = [this, identified];
    if (match.kind === "found") return this.#take(identified, match.call);
    if (match.kind === "made-up") return match;
    const miss = { request: identified.name(), followed: progress.followed };
    const loose = this.#looseMatch(identified);
    if (loose) {
      progress.diverge({ kind: "loose-match", ...miss, nearest: nameOf(loose.call), changes: loose.changes });
      return this.#take(identified, loose.call);
    }
    identified.onRefused?.();
    if (match.kind === "used-up") return progress.diverge({ kind: "used-up", ...miss, answers: match.answers });
    const nearest = identified.nearest();
    const closest = nearest && { nearest: nameOf(nearest.call), changes: nearest.changes };
    return progress.diverge({ kind: "unknown-request", ...miss, ...closest, ...(process && { process }) });
  }

  #take(identified: Identified, call: Call): Taken | Divergence {
    const { progress } = this;
    const onLooseMessage: OnLooseMessage = (number, changes) => {
      const miss = { request: identified.name(), followed: progress.followed, nearest: nameOf(call) };
      progress.diverge({ kind: "loose-match", ...miss, number, changes });
    };
    const divergence = progress.take(call);
    if (divergence) identified.onRefused?.();
    return divergence ?? { call, script: identified.script(call, this.#options.loose ? onLooseMessage : undefined) };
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

function isIgnored({ ignoreHosts }: Settings, endpoint: Endpoint | undefined): boolean {
  return endpoint !== undefined && (ignoreHosts?.(endpoint) ?? false);
}
