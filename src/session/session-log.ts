import type { ExitEvent, RunEvent, StartEvent } from "../model/events.ts";
import type { KeptCalls } from "../model/kept-run.ts";
import type { Environment } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import type { SecretVariable } from "../model/secret-variable.ts";
import { VERSION } from "../model/version.ts";
import type { EffectEvent, WorkspaceEvent } from "../model/workspace.ts";
import { baseUrlChecks } from "../modes/base-urls.ts";
import { createFileLog, type FileLog, type FileLogSettings } from "../modes/file-log.ts";
import { Recorder } from "../modes/recorder.ts";
import type { KnownSecrets } from "../modes/run-secrets.ts";
import { findSecrets } from "../modes/run-secrets.ts";
import { closingSummary } from "./closing-summary.ts";
import type { LogSettings } from "./settings.ts";
import { type ValueSource, ValueStore } from "./values/value-store.ts";

/** What is known of a run before it starts. */
export interface RunConditions extends Pick<StartEvent, "env" | "labels" | "fork" | "proxied" | "requires" | "tools"> {
  /** The whole environment of the run, in which its secrets are looked for. `env` is the part to keep. */
  readonly environment: Environment;
  readonly values: ValueSource | undefined;
  /** The secret variables of the run that this one is made from. */
  readonly recorded?: readonly SecretVariable[];
}

/** The members of `start` that describe a program. A run with no program has an empty command. */
export type ProgramFacts = Pick<StartEvent, "command" | "directory" | "terminals" | "gated" | "scope">;

type Untimed<Event> = Event extends unknown ? Omit<Event, "time"> : never;

export function toolName({ name }: Runtime): string {
  return `codeinstances ${VERSION} on ${name}`;
}

/** The new instance of a session that records or forks. */
export class SessionLog {
  readonly recorder: Recorder;
  readonly secrets: KnownSecrets;
  readonly values: ValueStore | undefined;
  readonly #runtime: Runtime;
  readonly #file: FileLog;
  readonly #start: Omit<StartEvent, keyof ProgramFacts>;
  readonly #fileSettings: Omit<FileLogSettings, "onLoss">;
  /** How many secrets were known when the workspace's snapshot was written. */
  #knownAtSnapshot: number | undefined;
  #wasSignalled = false;

  private constructor(
    runtime: Runtime,
    file: FileLog,
    start: Omit<StartEvent, keyof ProgramFacts>,
    values: ValueSource | undefined,
    fileSettings: Omit<FileLogSettings, "onLoss">,
  ) {
    this.secrets = fileSettings.redactor.secrets;
    this.#fileSettings = fileSettings;
    this.#runtime = runtime;
    this.#file = file;
    this.#start = start;
    this.values =
      values &&
      new ValueStore({ startedAt: start.startedAt, ...values }, (bytes) => this.add({ kind: "values", bytes }));
    this.recorder = new Recorder(file, () => this.values?.drain());
  }

  static async create(runtime: Runtime, conditions: RunConditions, settings: LogSettings): Promise<SessionLog> {
    const { environment, values, recorded, ...known } = conditions;
    const { redactor, stored } = findSecrets(runtime, environment, {
      ...settings,
      recorded,
      keepEnv: Object.keys(known.env),
    });
    const fileSettings = {
      path: settings.output,
      redactor,
      isOneOfMany: settings.isOneOfMany,
      onWarning: settings.onWarning,
    };
    const file = await createFileLog(runtime, {
      ...fileSettings,
      onLoss: ({ cause }) => settings.onWarning(`${cause}; the program carries on, but nothing more is kept`),
    });
    const tool = toolName(runtime);
    const startedAt = Date.now();
    const start = { kind: "start", time: 0, tool, startedAt, ...known, values: values?.conditions } as const;
    return new SessionLog(
      runtime,
      file,
      { ...start, ...stored, baseUrls: baseUrlChecks(environment, stored.variables) },
      values,
      fileSettings,
    );
  }

  /** Writes the first event. Call it before any call can arrive. `input` is all of stdin, where that is known. */
  begin(program: ProgramFacts, input?: Uint8Array): void {
    this.#file.append({ ...this.#start, ...program });
    if (input) this.#file.append({ kind: "stdio", time: 0, stream: "stdin", bytes: input });
    this.#file.flush();
  }

  /** Keeps something that has just happened outside any call. */
  add(event: Untimed<Extract<RunEvent, { kind: "stdio" | "signal" | "values" }>>): void {
    this.#wasSignalled ||= event.kind === "signal";
    this.#file.append({ ...event, time: this.#file.now() });
    this.#file.flush();
  }

  /** The first call gives the snapshot, which is as of the start. */
  addFiles(events: Iterable<WorkspaceEvent>): void {
    const time = this.#knownAtSnapshot === undefined ? 0 : this.#file.now();
    this.#knownAtSnapshot ??= this.secrets.learned;
    for (const event of events) this.#file.append({ ...event, time });
    this.#file.flush();
  }

  /** The time to give an event that happens now. */
  now(): number {
    return this.#file.now();
  }

  addEffects(events: readonly EffectEvent[]): void {
    for (const event of events) this.#file.append(event);
    this.#file.flush();
  }

  /** For a run that never began: leaves the folder as it was. */
  discard(): void {
    this.#file.discard();
  }

  /** Ends the calls that are still open, and seals the file. */
  async finish(exit?: Omit<ExitEvent, "kind" | "time">): Promise<KeptCalls> {
    const [file, { recorder }] = [this.#file, this];
    recorder.finish();
    const duration = file.now();
    if (exit) file.append({ kind: "exit", time: duration, ...exit });
    let id = file.seal(await closingSummary(file, this.#runtime.codecs, this.#wasSignalled));
    const { learned, focus } = this.secrets;
    if (id !== undefined && (learned > (this.#knownAtSnapshot ?? Infinity) || focus?.late.size)) {
      const { withoutLateSecrets } = await import("./late-secrets.ts");
      const path = file.movedTo ?? this.#fileSettings.path;
      id = await withoutLateSecrets(this.#runtime, id, { ...this.#fileSettings, path });
    }
    const unrecorded = [...recorder.unrecorded.values()].flatMap(({ endpoint, reason }) =>
      reason === "own" ? [] : [{ endpoint, reason }],
    );
    const { loss, movedAside, movedTo } = file;
    return { id, loss, movedAside, movedTo, calls: recorder.calls, unrecorded, duration };
  }
}
