import { systemClock } from "../../model/clock.ts";
import { messageOf } from "../../model/errors.ts";
import type { Ending } from "../../model/events.ts";
import type { Exchange } from "../../model/exchange.ts";
import type { Header } from "../../model/http.ts";
import { quoted } from "../../model/printable.ts";
import { isRefusal } from "../../model/report.ts";
import { bodyPieces, type HttpCall, type Run, sizeOf } from "../../model/run.ts";
import type { Runtime } from "../../model/runtime.ts";
import { type Scope, servedCallOf } from "../../model/scope.ts";
import { deferred } from "../../model/waiting.ts";
import { describeEnding } from "../../model/wording.ts";
import type { Progress } from "../../modes/progress.ts";
import { FollowedScope, LONGEST_AFTERWORK_MS, QUIET_MS, type ScopeSink } from "../../modes/scopes/followed-scope.ts";
import type { JournalLine, JournalReader, LineOf } from "../../modes/scopes/journal-line.ts";
import { Listeners } from "../../modes/scopes/listeners.ts";
import { Owners } from "../../modes/scopes/owners.ts";
import { sendAgain } from "../../proxy/send-again.ts";
import { Journal } from "../../session/scopes/journal.ts";
import type { GuardedScope } from "./call-guard.ts";

export interface ScopeRerunSettings {
  readonly sink: ScopeSink;
  readonly progress: Progress;
  /** Headers to send in place of the recorded ones. */
  readonly header: readonly Header[];
  /** Wait for the scope to end, even if the recorded one never did. */
  readonly waitsForEnd: boolean;
  /** Takes credentials out of a job's name, as they were when it was recorded. */
  redact(text: string): string;
  onBegun(): void;
  onWarning(message: string): void;
}

/** How long the listener that had the recorded request may come after another. */
const OTHER_LISTENER_MS = 2000;
/** How long a program may take to begin its request or job after it has left the recording. It may retry for ever. */
const AFTER_REFUSAL_MS = 5000;
/** How much longer than it took when recorded a request may stand still once it has been refused a call. */
const STUCK_MS = 10_000;
const SLOW_START_MS = 30_000;
/** How much longer than when recorded a scope gets for what it does with no call under way. */
const EXTRA_MS = 2000;
/** How long a recorded request that hung is watched for any change. */
const HANG_MS = 1000;

/** Brings a program to do one recorded request or job again, and says when that is over. */
export class ScopeRerun implements JournalReader, GuardedScope {
  readonly journal: Journal;
  /** Resolves when the program can be stopped. */
  readonly over = deferred();
  readonly onWarning: (message: string) => void;
  /** Undefined until it has begun. */
  followed: FollowedScope | undefined;
  isStopped = false;
  readonly #runtime: Runtime;
  readonly #run: Run;
  readonly #scope: Scope;
  readonly #served: HttpCall | undefined;
  readonly #settings: ScopeRerunSettings;
  readonly #owners = new Owners();
  readonly #processes = new Set<string>();
  readonly #listeners = new Listeners();
  readonly #client = new AbortController();
  readonly #startedAt = systemClock.now();
  /** When each thing that starts a wait was first seen. */
  readonly #seen = new Map<string, number>();
  #isSent = false;
  /** Why the scope won't begin. */
  #obstacle: string | undefined;

  constructor(runtime: Runtime, run: Run, scope: Scope, settings: ScopeRerunSettings) {
    this.#runtime = runtime;
    this.#run = run;
    this.#scope = scope;
    this.#served = servedCallOf(run);
    this.#settings = settings;
    this.onWarning = settings.onWarning;
    const { kind, listener, client } = scope;
    this.journal = new Journal(this, { untouched: [], replayed: { kind, listener, client } });
  }

  get kind(): Scope["kind"] {
    return this.#scope.kind;
  }

  get patienceMs(): number {
    return Math.min(this.#run.exit?.time ?? 0, STUCK_MS) + HANG_MS;
  }

  hasBegun(): boolean {
    this.journal.drain();
    return this.followed !== undefined;
  }

  ownerOf({ sender }: Exchange): string | undefined {
    this.journal.drain();
    return this.#owners.of(sender, (id) => id === this.followed?.opening.owner && this.followed.endedAt === undefined);
  }

  take(line: JournalLine): void {
    const { sink, redact, onBegun } = this.#settings;
    if (this.isStopped) return;
    if (line.kind === "sends") this.#owners.take(line);
    else if (line.kind === "listening") this.#listeners.add(line);
    else if (line.kind === "process") this.#processes.add(line.owner);
    else if (line.owner === this.followed?.opening.owner) this.followed.take(line);
    else if (line.kind === "values" && this.#processes.has(line.owner) && !this.followed) sink.onValues(line.bytes);
    else if ((line.kind === "request" || line.kind === "job") && line.kind === this.#scope.kind && !this.followed) {
      if (line.kind === "job" && redact(line.name) !== this.#scope.name) {
        this.#obstacle = `the program began ${quoted(redact(line.name))} instead; give a command that runs only this one`;
        this.#stop();
        return;
      }
      if (line.kind === "request" && !this.#isRecordedRequest(line)) return;
      onBegun();
      this.followed = new FollowedScope(line, sink, systemClock);
    }
  }

  tick(): void {
    if (this.isStopped) return;
    if (this.followed ? this.#isDone(this.followed) : this.#awaitBeginning()) this.#stop();
  }

  /** Call once the program has ended, as it did. Gives the scope's ending. */
  finish(program: Ending): Ending {
    const [{ followed }, { kind }] = [this, this.#scope];
    this.#client.abort();
    followed?.finish();
    const died = this.isStopped ? undefined : `the program ended with ${describeEnding(program)}`;
    const outcome = followed
      ? ["unfinished", died].filter(Boolean).join(": ")
      : `the ${kind} never began: ${died ?? this.#obstacle}`;
    return followed?.ending ?? { code: 1, signal: null, outcome };
  }

  /** A server may send a request to itself as it starts. */
  #isRecordedRequest({ method, target }: LineOf<"request">): boolean {
    const { request } = this.#served ?? {};
    const pathOf = (url = ""): string => url.replace(/^\w+:\/\/[^/]*|\?.*/gs, "");
    return this.#isSent && method === request?.method && pathOf(target) === pathOf(request.url);
  }

  #stop(): void {
    this.isStopped = true;
    this.over.resolve();
  }

  /** Returns whether it is of no use to wait any longer. */
  #awaitBeginning(): boolean {
    const { progress } = this.#settings;
    const substitute = this.#listeners.substitute(this.#scope);
    const listener =
      this.#listeners.recorded(this.#scope) ??
      (this.#hasLasted("listening", substitute !== undefined, OTHER_LISTENER_MS) ? substitute : undefined);
    if (listener && this.#served && !this.#isSent) this.#send(this.#served, listener);
    if (this.#hasLasted("refused", progress.divergences.some(isRefusal), AFTER_REFUSAL_MS))
      this.#obstacle ??= "the program left the recording as it started";
    if (systemClock.now() - this.#startedAt > SLOW_START_MS && !this.#seen.has("slow")) {
      this.#seen.set("slow", 0);
      const what = this.#scope.kind === "job" ? `begin the job ${quoted(this.#scope.name)}` : "take the request";
      this.onWarning(`still waiting for the program to ${what}`);
    }
    return this.#obstacle !== undefined;
  }

  #send(served: HttpCall, listener: LineOf<"listening">): void {
    this.#isSent = true;
    void sendAgain(this.#runtime, served, listener, { headers: this.#settings.header, signal: this.#client.signal })
      .then(
        () => "the server dealt with the request by itself, or is one that the shim doesn't know",
        (error: unknown) => `the request couldn't be sent: ${messageOf(error)}`,
      )
      // A server that is crashing drops the request, and then its own ending says more.
      .then((obstacle) => systemClock.within(QUIET_MS, this.over.promise).then(() => (this.#obstacle ??= obstacle)));
  }

  #isDone(followed: FollowedScope): boolean {
    const [{ exit }, { progress, waitsForEnd }] = [this.#run, this.#settings];
    const silentMs = systemClock.now() - followed.activeAt;
    if (followed.isOver || progress.timeline.debugging) return followed.isOver;
    if (followed.endedAt !== undefined) {
      // What keeps it busy may be a loop, which the recording too gave up on.
      const afterworkMs = (exit?.time ?? 0) - (this.#served?.events.at(-1)?.time ?? 0);
      const isLate = systemClock.now() - followed.endedAt > afterworkMs + EXTRA_MS;
      if (followed.openCalls > 0) return systemClock.now() - followed.endedAt > LONGEST_AFTERWORK_MS;
      return isLate || (progress.missing.length === 0 && silentMs > EXTRA_MS);
    }
    // A refusal can kill a task that the request goes on waiting for.
    const isStuck = followed.openCalls === 0 && silentMs > (exit?.time ?? 0) + STUCK_MS;
    if (isStuck && progress.divergences.some(isRefusal)) return true;
    if (waitsForEnd) return false;
    const hasCaughtUp = progress.missing.length === 0 || progress.divergences.length > 0;
    if (this.#served?.failure?.side === "request") this.#leaveAsRecorded(this.#served, followed, hasCaughtUp);
    return !exit && this.#hasLasted("caught up", hasCaughtUp, HANG_MS);
  }

  /** The recorded client hung up before the response was whole. */
  #leaveAsRecorded(served: HttpCall, { sent, status }: FollowedScope, hasCaughtUp: boolean): void {
    const hasAsMuch = served.response && status !== undefined && sent >= sizeOf(bodyPieces(served, "response"));
    if (hasAsMuch || this.#hasLasted("all asked", hasCaughtUp && !served.response, HANG_MS)) this.#client.abort();
  }

  /** Whether something has been so for this long. */
  #hasLasted(name: string, isSo: boolean, milliseconds: number): boolean {
    if (isSo && !this.#seen.has(name)) this.#seen.set(name, systemClock.now());
    return systemClock.now() - (this.#seen.get(name) ?? Infinity) >= milliseconds;
  }
}
