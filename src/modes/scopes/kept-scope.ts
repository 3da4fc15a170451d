import type { LookupEvent, UnrecordedEvent } from "../../model/events.ts";
import type { KeptScopeRun } from "../../model/kept-run.ts";
import { Recorder } from "../recorder.ts";
import type { CapturedCall } from "./captured-call.ts";
import { FollowedScope, LONGEST_AFTERWORK_MS, type Opening, scopeOf } from "./followed-scope.ts";
import type { Listeners } from "./listeners.ts";
import { ScopeLog, type SharedByScopes } from "./scope-log.ts";

/** A request that has taken this long gets its file, even if it has made no call. */
const LONGEST_UNWRITTEN_MS = 100;
/** Work after the response that neither calls nor prints for this long is taken for a task that never ends. */
const SILENT_AFTERWORK_MS = 60_000;
/** Working a summary out takes a few milliseconds, which is too much beside a quick request. `ls` can do without. */
const SUMMARIZED_FROM_MS = 500;
const LOOKS_ONLY = ["GET", "HEAD", "OPTIONS"];
const MOST_FAILED_CONNECTIONS = 8;

/** A request or job that is being recorded. */
export class KeptScope {
  readonly followed: FollowedScope;
  readonly recorder: Recorder;
  /** Whether its process has been at work on another at the same time. */
  overlapped = false;
  readonly #shared: SharedByScopes;
  readonly #log: ScopeLog;
  readonly #failedConnections: CapturedCall[] = [];
  readonly #unattributed = new Set<string>();

  constructor(shared: SharedByScopes, opening: Opening, listeners: Listeners) {
    const background = shared.earlier.begin(opening);
    this.#shared = shared;
    const log = new ScopeLog(shared, scopeOf(opening, background.earlier, listeners), background);
    this.#log = log;
    // The recorder has nothing to catch up on before a call: the splitter has just read the journal to find its owner.
    this.recorder = new Recorder(log, () => {});
    this.recorder.calls = log.firstCalls;
    this.followed = new FollowedScope(
      opening,
      {
        recorder: this.recorder,
        onStdio: (stream, bytes) => log.append({ kind: "stdio", time: log.now(), stream, bytes }),
        onValues: (bytes) => log.append({ kind: "values", time: log.now(), bytes }),
        onRoute: (parameters) => log.noteRoute(parameters),
      },
      shared.clock,
    );
  }

  /** Whether its file can be closed. */
  get isOver(): boolean {
    const [{ isOver, endedAt, activeAt, openCalls }, now] = [this.followed, this.#shared.clock.now()];
    if (isOver || endedAt === undefined) return isOver;
    return now - endedAt > LONGEST_AFTERWORK_MS || (openCalls === 0 && now - activeAt > SILENT_AFTERWORK_MS);
  }

  /** A request that only looks, and made no call, is taken for a health check. */
  get isHealthCheck(): boolean {
    const { opening } = this.followed;
    const isIdle = this.#log.endpoints.size === 0 && this.#unattributed.size === 0;
    return opening.kind === "request" && LOOKS_ONLY.includes(opening.method) && isIdle;
  }

  /** Keeps a slow or failed run on disk, in case the recorder is killed. */
  tick(): void {
    const { endedAt, ending } = this.followed;
    const isWanted = ending?.code === 1 || (endedAt === undefined && this.#log.now() >= LONGEST_UNWRITTEN_MS);
    if (isWanted) this.#log.open();
    if (isWanted && this.#log.opened) this.#log.catchUp();
    else this.#log.flushAll();
  }

  /** A call was made in its time, and nobody knows whose it was. */
  noteUnattributed(endpoint: string): void {
    if (this.#unattributed.has(endpoint)) return;
    this.#unattributed.add(endpoint);
    this.#log.append({ kind: "unrecorded", time: this.#log.now(), endpoint, reason: "unattributed" });
  }

  /** The same for a connection that failed. It says no more than an address, so the file may have it. */
  noteFailedConnection(call: CapturedCall): void {
    if (this.#failedConnections.length < MOST_FAILED_CONNECTIONS) this.#failedConnections.push(call);
  }

  discard(): void {
    this.#log.opened?.file.discard();
  }

  /**
   * Completes the file, and leaves it unfinished if the scope never ended. `network` is what is known of the whole
   * program's. Resolves to undefined if the file couldn't be written.
   */
  async keep(network: Iterable<LookupEvent | UnrecordedEvent>): Promise<KeptScopeRun | undefined> {
    const [log, { followed, recorder }] = [this.#log, this];
    const { ending } = followed;
    log.stopClockAt(followed.activeAt);
    log.open();
    followed.finish();
    if (ending) recorder.finish();
    log.complete(recorder.calls, this.#failedConnections);
    if (log.hasLateCredentials) await log.takeOutLateCredentials();
    if (!log.opened) return undefined;
    const { path, file, writer } = log.opened;
    for (const event of network) if (this.#concerns(event)) writer.append({ ...event, time: 0 });
    const failed = ending?.code !== 0;
    log.syncs = failed;
    const overlap = this.overlapped && { overlapped: true };
    if (ending) log.append({ kind: "exit", time: log.now(), ...ending, timedOut: false, ...overlap });
    writer.flush();
    // A full disk still takes empty files, and would get one for every request.
    const isEmpty = writer.failure && !file.written()?.size;
    if (isEmpty) file.discard();
    const isSummarized = ending && (failed || log.now() >= SUMMARIZED_FROM_MS) && !writer.failure;
    const summary = isSummarized ? await this.#shared.summarize(file, writer.frames) : undefined;
    const id = ending && writer.seal(summary);
    if (!ending) file.close();
    if (!isEmpty) this.#shared.folder.add(path, writer.size, failed);
    if (!writer.failure) return { file: path, id, ending, failed };
    log.warnOfLoss(writer.failure, path);
    return undefined;
  }

  /** Another request's lookups are none of this one's business. */
  #concerns(event: LookupEvent | UnrecordedEvent): boolean {
    const { endpoints } = this.#log;
    if (event.kind === "unrecorded") return event.reason !== "unused" || !endpoints.has(event.endpoint);
    return [...endpoints].some((endpoint) => endpoint?.startsWith(`${event.host}:`));
  }
}
