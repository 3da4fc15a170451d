import { type Endpoint, formatEndpoint } from "../model/address.ts";
import type { CallHead } from "../model/call-head.ts";
import { relay } from "../model/channels.ts";
import type { EffectWatch } from "../model/effects.ts";
import type { BypassReason, EventLog, Origin, UnrecordedEvent } from "../model/events.ts";
import type { Attempt, Exchange, FailurePart, Outcome, Responder } from "../model/exchange.ts";
import { beginsAnswer } from "../model/exchange.ts";
import { endpointsOf } from "../model/run.ts";
import type { CallRole } from "../model/scope.ts";
import { connectionHead } from "../protocols/connection/connection.ts";
import { CallLog } from "./call-log.ts";
import { watchedChannel } from "./watched-call.ts";

const RUN_ENDED: FailurePart = { kind: "failure", reason: "closed", message: "the program ended" };

/** Passes every call on to the real server. Whatever the program is told is in the log first. */
export class Recorder implements Responder {
  /** How many calls have begun. */
  calls = 0;
  /** Each endpoint and reason once. */
  readonly unrecorded = new Map<string, UnrecordedEvent>();
  /** Set where the run has a workspace. */
  effects: EffectWatch | undefined;
  /** The role of the calls that begin now. */
  role: CallRole | undefined;
  readonly #log: EventLog;
  readonly #catchUp: () => void;
  /** Whether each endpoint has had a call. An idle spare connection to one that has is worth no mention. */
  readonly #called = new Map<string, boolean>();
  readonly #open = new Set<CallLog>();
  /** When the program last left a call that was still waiting for its answer. */
  #lastGivenUp = -Infinity;

  /** `catchUp` logs what the program did before a call, and must be in the file if that call is. */
  constructor(log: EventLog, catchUp: () => void) {
    this.#catchUp = catchUp;
    this.#log = log;
  }

  /** A connection that fails has no request to show for it, so it is kept as a call of its own. */
  async connect({ endpoint, layer, dial, left }: Attempt, originOf?: () => Origin): Promise<Outcome> {
    const started = this.#log.now();
    const outcome = await Promise.race([dial(), left]);
    if (outcome && !outcome.failure) return outcome;
    if (!outcome) this.#lastGivenUp = this.#log.now();
    const failure = outcome?.failure ?? { reason: layer === "tls" ? "tls" : "closed", message: "the program gave up" };
    new CallLog(this.#log, ++this.calls, connectionHead(endpoint), started, this.role).add(
      outcome ? "response" : "request",
      [{ ...failure, kind: "failure" }],
    );
    if (originOf) this.#noteOrigin(this.calls, originOf());
    return { failure };
  }

  /** `originOf` is asked, once the answer has begun, where it came from. */
  async respond(exchange: Exchange, originOf?: () => Origin): Promise<void> {
    const { request, arrived, program, forward } = exchange;
    const effects = exchange.changesFiles?.() ? this.effects : undefined;
    effects?.begin(this.calls + 1);
    // Sent first, so that the server thinks while we write.
    const forwarded = forward(arrived);
    this.#catchUp();
    const seq = ++this.calls;
    const server = effects ? watchedChannel(forwarded, arrived, effects, seq, () => this.#log.now()) : forwarded;
    const call = new CallLog(this.#log, seq, request, this.#log.now(), this.role);
    let untoldOrigin = originOf;
    this.#open.add(call);
    for (const endpoint of endpointsOf(request)) this.#called.set(endpoint, true);
    call.add("request", arrived);
    await relay(program, server, (side, parts) => {
      if (side === "response" && parts.at(-1)?.kind !== "data") this.#catchUp();
      if (untoldOrigin && parts.some((part) => (side === "response" ? beginsAnswer(part) : part.kind === "failure"))) {
        this.#noteOrigin(seq, untoldOrigin());
        untoldOrigin = undefined;
      }
      if (this.#open.has(call)) call.add(side, parts);
    });
    this.#open.delete(call);
    if (call.awaitsAnswer) this.#lastGivenUp = this.#log.now();
  }

  /** Whether a call is still waiting for its answer, or was left without one at this time or later. */
  lackedAnswerSince(time: number): boolean {
    return this.#lastGivenUp >= time || [...this.#open].some((call) => call.awaitsAnswer);
  }

  /** Begins the call that stands for a request which the program serves. */
  serve(request: CallHead): CallLog {
    return new CallLog(this.#log, ++this.calls, request, this.#log.now(), "served");
  }

  async lookup(host: string, resolve: () => Promise<string[]>): Promise<readonly string[]> {
    const addresses = await resolve();
    this.#log.append({ kind: "lookup", time: this.#log.now(), host, addresses });
    this.#log.flush();
    return addresses;
  }

  bypass(target: Endpoint, reason: BypassReason): boolean {
    const endpoint = formatEndpoint(target);
    if (reason !== "unused") this.#noteUnrecorded(endpoint, reason);
    else if (!this.#called.has(endpoint)) this.#called.set(endpoint, false);
    return true;
  }

  datagram(endpoint: Endpoint, sender: string | undefined): boolean {
    if (sender !== undefined) this.#noteUnrecorded(formatEndpoint(endpoint), "udp");
    return true;
  }

  #noteOrigin(seq: number, origin: Origin): void {
    this.#log.append({ kind: "origin", time: this.#log.now(), seq, ...origin });
  }

  #noteUnrecorded(endpoint: string, reason: BypassReason): void {
    if (!this.unrecorded.has(`${reason} ${endpoint}`)) {
      const event = { kind: "unrecorded", time: this.#log.now(), endpoint, reason } as const;
      this.unrecorded.set(`${reason} ${endpoint}`, event);
      this.#log.append(event);
      this.#log.flush();
    }
  }

  /** Closes the calls that outlived the program. */
  finish(): void {
    for (const call of this.#open) call.add("request", [RUN_ENDED]);
    this.#open.clear();
    const named = new Set([...this.unrecorded.values()].map(({ endpoint }) => endpoint));
    for (const [endpoint, called] of this.#called)
      if (!called && !named.has(endpoint)) this.#noteUnrecorded(endpoint, "unused");
  }
}
