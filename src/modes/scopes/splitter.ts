import { type Endpoint, formatEndpoint } from "../../model/address.ts";
import { messageOf } from "../../model/errors.ts";
import type { BypassReason, LookupEvent, RunEvent, UnrecordedEvent } from "../../model/events.ts";
import type { Attempt, Exchange, Outcome, Responder, Sender } from "../../model/exchange.ts";
import type { KeptScopeRun, ScopeCounts } from "../../model/kept-run.ts";
import { requestLine } from "../../model/report.ts";
import { describeUnrecorded } from "../../model/unrecorded.ts";
import { nameOf } from "../../protocols/protocols.ts";
import { Recorder } from "../recorder.ts";
import type { CapturedCall } from "./captured-call.ts";
import { FocusedLog } from "./focused-log.ts";
import type { JournalLine, JournalReader } from "./journal-line.ts";
import { KeptScope } from "./kept-scope.ts";
import { Listeners } from "./listeners.ts";
import { Owners } from "./owners.ts";
import type { SharedByScopes } from "./scope-log.ts";
import { START_UP_BYTES } from "./start-up.ts";

export interface SplitterSettings {
  /** The share of the runs that didn't fail to keep, from 0 to 1. */
  readonly sample: number;
  /** Has all that the shims have written so far passed to `take`. */
  drainJournal(): void;
  /** Takes in the values that the program has logged so far. */
  drainValues(): void;
  onKept?(run: KeptScopeRun): void;
}

/** The requests of a worker that was killed never end. Past this many, the oldest are left unfinished. */
const MOST_OPEN = 10_000;
const MOST_NETWORK_FACTS = 256;
const MOST_NAMED_ENDPOINTS = 20;
const OUTSIDE_CAPTURE_BYTES = 1024 * 1024;

/** Passes every call on to the real server, and keeps it with the request or job that made it. */
export class Splitter implements Responder, JournalReader {
  readonly counts: { -readonly [Name in keyof ScopeCounts]: number } = { begun: 0, kept: 0, failed: 0, lost: 0 };
  readonly onWarning: (message: string) => void;
  readonly #shared: SharedByScopes;
  readonly #settings: SplitterSettings;
  readonly #owners = new Owners();
  readonly #listeners = new Listeners();
  /** By id, oldest first. */
  readonly #open = new Map<string, KeptScope>();
  /** Those that weren't idle when the latest began. */
  readonly #atWork = new Set<KeptScope>();
  readonly #closing = new Set<Promise<void>>();
  /** Lookups, and the connections that can't be kept. Nothing says whose those are. */
  readonly #network = new Map<string, LookupEvent | UnrecordedEvent>();
  readonly #named = new Set<string | undefined>();

  constructor(shared: SharedByScopes, settings: SplitterSettings) {
    this.#shared = shared;
    this.#settings = settings;
    this.onWarning = shared.onWarning;
  }

  connect(attempt: Attempt): Promise<Outcome> {
    const owner = this.#ownerOf(attempt.sender);
    const scope = this.#open.get(owner ?? "");
    if (scope) return scope.followed.during(scope.recorder.connect(attempt));
    const others = this.#couldBeAnyones(owner) ? [...this.#open.values()] : [];
    return this.#outside(owner, (call) => {
      for (const other of others) other.noteFailedConnection(call);
    }).connect(attempt);
  }

  respond(exchange: Exchange): Promise<void> {
    const owner = this.#ownerOf(exchange.sender);
    const scope = this.#open.get(owner ?? "");
    if (scope) return scope.followed.during(scope.recorder.respond(exchange));
    const others = this.#couldBeAnyones(owner) ? [...this.#open.values()] : [];
    return this.#outside(owner, ({ endpoint }) => {
      for (const other of others) other.noteUnattributed(endpoint ?? "");
    }).respond(exchange);
  }

  async lookup(host: string, resolve: () => Promise<string[]>): Promise<readonly string[]> {
    const addresses = await resolve();
    this.#noteNetwork(`lookup ${host}`, { kind: "lookup", time: 0, host, addresses });
    return addresses;
  }

  bypass(target: Endpoint, reason: BypassReason): boolean {
    const event = { kind: "unrecorded", time: 0, endpoint: formatEndpoint(target), reason } as const;
    this.#noteNetwork(`${reason} ${event.endpoint}`, event);
    // A server runs for long, so this can't wait for its end.
    if (reason !== "own" && reason !== "unused") this.onWarning(describeUnrecorded(event));
    return true;
  }

  datagram(endpoint: Endpoint, sender: string | undefined): boolean {
    return sender === undefined || this.bypass(endpoint, "udp");
  }

  take(line: JournalLine): void {
    const { earlier, redactor } = this.#shared;
    const scope = this.#open.get(line.owner);
    if (line.kind === "sends") this.#owners.take(line);
    else if (scope) scope.followed.take(line);
    else if (line.kind === "process") earlier.addProcess(line.owner, line.worker);
    else if (line.kind === "listening") this.#listeners.add(line);
    else if (line.kind === "exit") earlier.removeProcess(line.owner);
    else if (line.kind === "serving") {
      if (earlier.startUpOf(undefined)) this.#settings.drainValues();
      earlier.begin({ kind: "request", process: line.owner });
    } else if (line.kind === "values" && earlier.isProcess(line.owner))
      earlier.startUpOf(line.owner)?.addValues(redactor.valueLines(line.bytes));
    else if (line.kind === "request" || line.kind === "job") {
      if (earlier.startUpOf(undefined)) this.#settings.drainValues();
      this.counts.begun++;
      this.#begin(line.owner, new KeptScope(this.#shared, line, this.#listeners));
    }
  }

  tick(): void {
    for (const [id, scope] of this.#open) {
      if (scope.isOver || this.#open.size > MOST_OPEN) this.#close(id, scope);
      else scope.tick();
    }
  }

  /** Whether this is the id of a process, or of a scope whose file isn't closed. */
  isFollowed(id: string): boolean {
    this.#settings.drainJournal();
    return this.#open.has(id) || this.#shared.earlier.isProcess(id);
  }

  /** Call once the program has ended. */
  async finish(): Promise<void> {
    for (const [id, scope] of this.#open) this.#close(id, scope);
    await Promise.all(this.#closing);
  }

  #begin(id: string, scope: KeptScope): void {
    for (const other of this.#atWork) {
      const { isIdle, opening } = other.followed;
      if (isIdle) this.#atWork.delete(other);
      else if (opening.process === scope.followed.opening.process) other.overlapped = scope.overlapped = true;
    }
    this.#atWork.add(scope);
    this.#open.set(id, scope);
  }

  #ownerOf(sender: Sender | undefined): string | undefined {
    this.#settings.drainJournal();
    const { earlier } = this.#shared;
    return this.#owners.of(sender, (id) => {
      const scope = this.#open.get(id);
      return scope
        ? scope.followed.endedAt === undefined
        : earlier.isProcess(id) && earlier.startUpOf(id) !== undefined;
    });
  }

  /** A task that a request once started may outlive it and work for others, so its calls aren't anyone's for sure. */
  #couldBeAnyones(owner: string | undefined): boolean {
    return !this.#shared.earlier.isProcess(owner);
  }

  /**
   * Records one call that is no open scope's, in memory. It is redacted even if no file is to have it, since its
   * answer may hold a credential that a request goes on to use. `onStray` is told of a call that no file will have.
   */
  #outside(owner: string | undefined, onStray: (call: CapturedCall) => void): Recorder {
    const { earlier, redactor, clock, onWarning } = this.#shared;
    const startUp = earlier.startUpOf(owner);
    const log = new FocusedLog({
      redactor,
      origin: 0,
      captureLimit: startUp ? START_UP_BYTES : OUTSIDE_CAPTURE_BYTES,
      onWarning,
      onCallBegun: (call) => startUp?.begin(call),
      onCallEnded: (call) => {
        startUp?.end(call);
        if (earlier.offer(call)) return;
        earlier.addLeadIn(owner, call);
        if (startUp || earlier.runsJobs(owner)) return;
        onStray(call);
        this.#name(call, owner);
      },
    });
    return new Recorder({ now: clock.now, append: (event: RunEvent) => log.append(event), flush(): void {} }, () => {});
  }

  #name(call: CapturedCall, owner: string | undefined): void {
    if (this.#named.has(call.endpoint) || this.#named.size >= MOST_NAMED_ENDPOINTS) return;
    this.#named.add(call.endpoint);
    const why =
      owner === undefined
        ? "nothing shows which request or job made it"
        : this.#shared.earlier.isProcess(owner)
          ? "it was made outside any request or job"
          : "it came after its request or job was over";
    this.onWarning(`${requestLine(nameOf(call.call()))} is in no file, since ${why}; more like it aren't named`);
  }

  #noteNetwork(key: string, event: LookupEvent | UnrecordedEvent): void {
    this.#network.delete(key);
    this.#network.set(key, event);
    const [oldest = ""] = this.#network.keys();
    if (this.#network.size > MOST_NETWORK_FACTS) this.#network.delete(oldest);
  }

  #close(id: string, scope: KeptScope): void {
    this.#open.delete(id);
    this.#atWork.delete(scope);
    const isWanted =
      scope.followed.ending?.code !== 0 || (!scope.isHealthCheck && Math.random() < this.#settings.sample);
    const closing = this.#keepOrDiscard(scope, isWanted)
      .catch((error: unknown) => this.onWarning(messageOf(error)))
      .then(() => void this.#closing.delete(closing));
    this.#closing.add(closing);
  }

  async #keepOrDiscard(scope: KeptScope, isWanted: boolean): Promise<void> {
    if (!isWanted) return scope.discard();
    const run = await scope.keep(this.#network.values());
    this.counts[run ? "kept" : "lost"]++;
    if (run?.failed) this.counts.failed++;
    if (run) this.#settings.onKept?.(run);
  }
}
