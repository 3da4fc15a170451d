import { type Endpoint, formatEndpoint } from "../model/address.ts";
import type { BypassReason, FailureEvent } from "../model/events.ts";
import type { Attempt, Outcome } from "../model/exchange.ts";
import type { Failure } from "../model/failure.ts";
import { type Call, endpointOf } from "../model/run.ts";
import { failedLayer } from "../protocols/connection/connection.ts";
import { descriptionOf, nameOf, protocolOf } from "../protocols/protocols.ts";
import type { Progress } from "./progress.ts";
import type { RecordedNetwork } from "./recorded-network.ts";

export const REFUSED: Failure = { reason: "refused", message: "the connection was refused" };

/** What a TLS handshake agrees on where the recording doesn't say, if the client offers it. */
export const USUAL_ALPN = "http/1.1";

/** What the gate calls a destination that it couldn't read. */
const UNREADABLE_HOST = "unknown-address";

/** Replays what happens to a connection before, or without, any request on it. */
export class ConnectionReplayer {
  readonly #progress: Progress;
  readonly #network: RecordedNetwork;
  readonly #dropped = new Set<string>();
  readonly #ownPorts = new Set<number>();
  /** Refused in the belief that the program's own server was about to listen there. */
  readonly #awaited = new Map<number, readonly [Endpoint, process: string | undefined]>();

  constructor(progress: Progress, network: RecordedNetwork) {
    this.#progress = progress;
    this.#network = network;
  }

  hasCallsTo(endpoint: Endpoint): boolean {
    return this.#progress.ledger.callsTo(endpoint) !== undefined;
  }

  knows(endpoint: Endpoint): boolean {
    return this.hasCallsTo(endpoint) || this.#network.isUnrecorded(endpoint) || this.#network.wasUnused(endpoint);
  }

  /** Once for each endpoint, however many processes send there. */
  noteDropped(target: Endpoint, sender: string): void {
    const endpoint = formatEndpoint(target);
    if (this.#dropped.has(endpoint)) return;
    this.#dropped.add(endpoint);
    this.#progress.notes.add(`UDP from ${sender} to ${endpoint} was dropped (--allow ${endpoint} lets it go)`);
  }

  async connect({ endpoint, layer, offered, left, process }: Attempt): Promise<Outcome> {
    if (layer === "request") return this.#agreedToTls(endpoint, offered) ? {} : { isDeclined: true };
    const calls = this.#progress.ledger.callsTo(endpoint);
    if (this.awaitsOwnServer(endpoint, process)) return { failure: REFUSED };
    if (!calls && this.#network.isUnrecorded(endpoint)) {
      this.#refuse(endpoint, process);
      return { failure: REFUSED };
    }
    const [call, last] = [calls?.next, calls?.calls.at(-1)];
    if (call?.failure && failedLayer(call) === layer) return this.#failAgain(call, call.failure, left);
    if (!call && last?.failure && failedLayer(last) === layer && !this.#network.wasUnused(endpoint)) {
      const answers = calls?.calls.filter((other) => failedLayer(other) === layer).length ?? 0;
      const request = descriptionOf(last).name(last);
      this.#progress.diverge({ kind: "used-up", request, followed: this.#progress.followed, answers });
      return { failure: last.failure };
    }
    const model = call ?? last;
    const recorded = (model && protocolOf(model.request).answering?.alpnOf(model)) ?? USUAL_ALPN;
    const expected = calls !== undefined || this.#network.wasUnused(endpoint);
    return { protocol: offered.includes(recorded) ? recorded : offered[0], mayIdle: expected };
  }

  bypass(endpoint: Endpoint, reason: BypassReason, process?: string): boolean {
    const { notes } = this.#progress;
    // Where the recording passed nothing through, the client is shown our certificate again, as it was then.
    if (reason === "after-rejection" && !this.#network.isUnrecorded(endpoint)) return false;
    if (reason === "own") this.#ownPorts.add(endpoint.port);
    else if (reason === "passthrough") notes.add(`connections to ${formatEndpoint(endpoint)} went live, as allowed`);
    else if (reason === "rejected") notes.add(`the program rejected our certificate for ${formatEndpoint(endpoint)}`);
    else if (reason === "unused" && this.#network.hasStrayLogins && !this.knows(endpoint))
      notes.add(`a connection to ${formatEndpoint(endpoint)} was opened and never used`);
    else if (reason !== "unused" || !(this.hasCallsTo(endpoint) || this.#network.wasUnused(endpoint)))
      this.#refuse(endpoint, process);
    return reason === "own" || reason === "passthrough";
  }

  /** If so, the connection is to be refused as the system would have. */
  awaitsOwnServer(endpoint: Endpoint, process: string | undefined): boolean {
    if (!this.#network.mayBeOwnServer(endpoint) || this.hasCallsTo(endpoint)) return false;
    this.#awaited.set(endpoint.port, [endpoint, process]);
    return true;
  }

  /** Call once the program has ended. */
  finish(): void {
    for (const [port, refused] of this.#awaited) if (!this.#ownPorts.has(port)) this.#refuse(...refused);
  }

  /** A server that the recording doesn't know agrees, so that the program gets as far as a call that can be reported. */
  #agreedToTls(endpoint: Endpoint, offered: readonly string[]): boolean {
    const { ledger } = this.#progress;
    const calls = ledger.callsTo(endpoint)?.calls;
    if (!calls) return !this.#network.wasUnused(endpoint);
    const wasOverTls = (call: Call): boolean =>
      failedLayer(call) === "tls" || offered.includes(protocolOf(call.request).answering?.alpnOf(call) ?? "");
    for (const call of ledger.routine)
      if (endpointOf(call.request) === formatEndpoint(endpoint) && wasOverTls(call)) return true;
    return calls.some(wasOverTls);
  }

  async #failAgain(call: Call, failure: FailureEvent, left: Promise<void>): Promise<Outcome> {
    const { timeline } = this.#progress;
    if (this.#progress.take(call)) return { failure };
    if (failure.side === "response") await timeline.turn(call, failure);
    else if (!(await timeline.allowFor(failure.time - call.request.time, left))) {
      this.#progress.diverge({ kind: "no-answer", call: nameOf(call), cause: "gave-up" });
    }
    timeline.end(call);
    return { failure };
  }

  #refuse(endpoint: Endpoint, process: string | undefined): void {
    if (endpoint.host === UNREADABLE_HOST) {
      this.#progress.notes.add(
        "the gate can't look into that process, so it refuses all its connections; try --no-gate",
      );
    }
    if (this.hasCallsTo(endpoint)) {
      this.#progress.notes.add(
        `--allow can't let ${formatEndpoint(endpoint)} go live, since it has recorded calls too`,
      );
    }
    this.#progress.diverge({
      kind: "refused-connection",
      endpoint: formatEndpoint(endpoint),
      ...(process && { process }),
    });
  }
}
