import { readInstance } from "../../format/reader.ts";
import { createInstanceWriter, type InstanceWriter } from "../../format/writer.ts";
import { concatBytes } from "../../model/bytes.ts";
import type { Clock } from "../../model/clock.ts";
import { messageOf } from "../../model/errors.ts";
import { type EventLog, opensCall, type RunEvent, type StartEvent } from "../../model/events.ts";
import type { AppendFile, Files } from "../../model/files.ts";
import { endpointOf } from "../../model/run.ts";
import type { Scope } from "../../model/scope.ts";
import type { SecretVariable } from "../../model/secret-variable.ts";
import type { Summary } from "../../model/summary.ts";
import { loadChecksums } from "../../redact/checksums.ts";
import type { Redactor } from "../../redact/redactor.ts";
import type { CapturedCall } from "./captured-call.ts";
import type { Background, EarlierWork, SpareCall } from "./earlier-work.ts";
import { FocusedLog } from "./focused-log.ts";
import { withoutLateCredentials } from "./late-credentials.ts";
import type { RunFolder } from "./run-folder.ts";

/** What the logs of one program's requests and jobs have in common. */
export interface SharedByScopes {
  readonly files: Files;
  readonly clock: Clock;
  readonly folder: RunFolder;
  readonly redactor: Redactor;
  readonly earlier: EarlierWork;
  writerFor(file: AppendFile): InstanceWriter;
  summarize(file: AppendFile, frames: number): Promise<Summary | undefined>;
  /** Redacted already. */
  start(): Omit<StartEvent, "startedAt">;
  /** All that have come to light so far. */
  variables(): readonly SecretVariable[];
  onWarning(message: string): void;
}

export interface OpenFile {
  readonly path: string;
  readonly file: AppendFile;
  readonly writer: InstanceWriter;
}

/** A request that is answered quickly and with no call needs no file, so its events wait in memory up to this size. */
const WAITING_BYTES = 256 * 1024;
/** More of the start-up than this is written only to a file that is kept. */
const EARLY_START_UP_BYTES = 64 * 1024;
/** Enough for a login or a token. */
const CAPTURE_BYTES = 64 * 1024;

/** The events of one request or job. They are in its file from its first call on. */
export class ScopeLog implements EventLog {
  /** The number of the last call that is written before the scope's own. */
  readonly firstCalls: number;
  /** Of its own calls. */
  readonly endpoints = new Set<string | undefined>();
  /** Whether to wait for the disk as the file closes. */
  syncs = false;
  /** Set once `open` has been called. */
  opened: OpenFile | undefined;
  readonly #shared: SharedByScopes;
  readonly #scope: Scope;
  readonly #background: Background;
  readonly #origin: number;
  readonly #startedAt = Date.now();
  readonly #redacting: FocusedLog;
  readonly #own = new WeakSet<CapturedCall>();
  #waiting: RunEvent[] | undefined = [];
  #waitingBytes = 0;
  #served: number | undefined;
  #hasOwnEvents = false;
  #variableCount = 0;
  /** How many pieces of the lasting values are in the file. Undefined until the start-up's values are. */
  #lastingCount: number | undefined;
  #stoppedAt: number | undefined;

  constructor(shared: SharedByScopes, scope: Scope, background: Background) {
    const { redactor, clock, earlier, onWarning } = shared;
    this.#shared = shared;
    this.#scope = scope;
    this.#background = background;
    this.#origin = clock.now();
    this.firstCalls = countWithin(background.calls, EARLY_START_UP_BYTES);
    this.#redacting = new FocusedLog({
      redactor,
      origin: this.#origin,
      captureLimit: CAPTURE_BYTES,
      onWarning,
      onEvent: (event) => this.#write(event),
      onCallBegun: (call) => this.#own.add(call),
      onCallEnded: (call) => earlier.offer(call),
    });
  }

  now(): number {
    return (this.#stoppedAt ?? this.#shared.clock.now()) - this.#origin;
  }

  /** Whatever is added from here on counts as of this time on the shared clock. */
  stopClockAt(time: number): void {
    this.#stoppedAt = time;
  }

  append(event: RunEvent): void {
    if (opensCall(event) && event.role !== "served") this.endpoints.add(endpointOf(event));
    if (opensCall(event) && event.role === "served") this.#served = event.call;
    this.#hasOwnEvents ||= "call" in event && event.call !== this.#served;
    this.#redacting.append(event);
    if (this.endpoints.size > 0 || this.#waitingBytes > WAITING_BYTES) this.open();
  }

  /** The program waits for a call's answer to be written. What its shim tells has happened already, and can wait. */
  flush(): void {
    if (this.#hasOwnEvents) this.flushAll();
  }

  flushAll(): void {
    this.#hasOwnEvents = false;
    this.opened?.writer.flush();
  }

  /** From here on, events go to the file. If that can't be created, its writer has the failure. */
  open(): void {
    const waiting = this.#waiting;
    if (!waiting) return;
    this.#waiting = undefined;
    const { folder, redactor, start, variables } = this.#shared;
    const { calls, lacks } = this.#background;
    const scope = { ...this.#scope, name: this.#redacting.focused(() => redactor.text(this.#scope.name, "received")) };
    this.opened = this.#create(folder.newPath(scope, this.#startedAt));
    const caveats = lacks === undefined ? undefined : [`the start-up is too large to keep whole; ${lacks} is missing`];
    this.#variableCount = variables().length;
    this.#write({ ...start(), startedAt: this.#startedAt, scope, variables: variables(), caveats });
    this.#writeSpare(calls.slice(0, this.firstCalls), 0);
    for (const event of waiting) this.#write(event);
  }

  /** Adds the values and variables that the file lacks so far. It would be a waste for one that is soon removed. */
  catchUp(): void {
    const { earlier, variables } = this.#shared;
    const lasting = earlier.lastingValues.slice(this.#lastingCount);
    const values = this.#lastingCount === undefined ? [...this.#background.values, ...lasting] : lasting;
    this.#lastingCount = earlier.lastingValues.length;
    if (values.length > 0) this.#write({ kind: "values", time: 0, bytes: concatBytes(values) });
    for (const variable of variables().slice(this.#variableCount)) this.#write({ kind: "variable", time: 0, variable });
    this.#variableCount = variables().length;
    this.flushAll();
  }

  /**
   * Adds all else that a replay may ask for, after the call with the number `last`. `failedConnections` are those of
   * the scope's time whose owner is unknown.
   */
  complete(last: number, failedConnections: readonly CapturedCall[]): void {
    this.#redacting.release();
    this.catchUp();
    const { calls } = this.#background;
    const borrowed = new Set([
      ...this.#redacting.issuers,
      ...this.#shared.earlier.routineCallsTo(this.endpoints),
      ...failedConnections.filter(({ endpoint }) => !this.endpoints.has(endpoint)),
    ]);
    for (const { call } of calls) borrowed.delete(call);
    const others = [...borrowed].filter((call) => call.isWhole && !this.#own.has(call));
    const rest = calls.slice(this.firstCalls);
    this.#writeSpare([...rest, ...others.map((call): SpareCall => ({ call, role: "borrowed" }))], last);
  }

  noteRoute(parameters: Readonly<Record<string, string>>): void {
    this.#redacting.focused(() => this.#shared.redactor.noteRoute(parameters));
  }

  get hasLateCredentials(): boolean {
    return this.#redacting.late.size > 0;
  }

  /** Puts a new file in the place of one that holds any. That comes before the seal, for which others may be watching. */
  async takeOutLateCredentials(): Promise<void> {
    const [old, { folder, redactor, onWarning }] = [this.opened, this.#shared];
    let next: OpenFile | undefined;
    try {
      this.flushAll();
      const source = old?.file.written();
      if (!old || !source) return;
      const run = await readInstance(source, redactor.codecs, old.path);
      const rewrite = await withoutLateCredentials(run, this.#redacting.late, redactor.codecs, onWarning);
      rewrite?.((event) => {
        if (event.kind === "start") next = this.#create(folder.newPath(event.scope ?? this.#scope, this.#startedAt));
        next?.writer.append(event);
      });
      next?.writer.flush();
      const failure = next && (old.writer.failure ?? next.writer.failure);
      if (failure) throw failure;
      if (next) old.file.discard();
      this.opened = next ?? old;
    } catch (error) {
      next?.file.discard();
      onWarning(`${old?.path} may hold a credential that came to light during its run: ${messageOf(error)}`);
    }
  }

  /** Without the file's name, so that a full disk is reported once and not for every request. */
  warnOfLoss(error: unknown, path: string): void {
    this.#shared.onWarning(`${messageOf(error).replace(path, "a run's file")}; the program carries on`);
  }

  #create(path: string): OpenFile {
    const file = this.#shared.files.createAtFirstWrite(path, () => this.syncs);
    return { path, file, writer: this.#shared.writerFor(file) };
  }

  #writeSpare(calls: readonly SpareCall[], last: number): void {
    for (const [index, { call, role }] of calls.entries())
      for (const event of call.eventsAs(last + index + 1, role, this.#origin)) this.#write(event);
  }

  #write(event: RunEvent): void {
    if (!this.#waiting?.push(event)) this.opened?.writer.append(event);
    else if ("bytes" in event) this.#waitingBytes += event.bytes.length;
  }
}

function countWithin(calls: readonly SpareCall[], bytes: number): number {
  let size = 0;
  for (const [index, { call }] of calls.entries()) {
    size += call.size;
    if (size > bytes) return index;
  }
  return calls.length;
}

/** Loads what the logs need, so that a file can be made without waiting. */
export async function scopeWriters({ idle, codecs }: Redactor): Promise<SharedByScopes["writerFor"]> {
  if (!idle) await loadChecksums();
  return (file) => createInstanceWriter(file, codecs, true);
}
