import type { ValueConditions } from "../../model/events.ts";
import type { Files, TemporaryFolder } from "../../model/files.ts";
import type { Environment } from "../../model/processes.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { SessionSettings } from "../settings.ts";
import { layOutValues, type RecordedValues } from "./recorded-values.ts";
import { ValueLog } from "./value-log.ts";

/** Where a session's clock and random values come from. */
export interface ValueSource {
  readonly conditions: ValueConditions;
  /** When the recorded run began. Absent while recording. */
  readonly startedAt?: number;
  /** Absent while recording. */
  readonly recorded?: RecordedValues;
  /** Only the log's first lines are wanted, as for a server, whose requests log their values elsewhere. */
  readonly keepsOnlyStart?: boolean;
}

/** See docs/shim-protocol.md. */
export interface ValueSettings {
  readonly log: string;
  readonly recorded?: string;
  readonly keepEntropy: boolean;
  readonly startedAt: number;
  readonly launchedAt: number;
}

/** What shims need in order to keep or give back the values. */
export interface ValueWiring {
  readonly settings: ValueSettings;
  /** For the program itself. */
  readonly env: Environment;
  /** For a child process that has none of its own. */
  readonly defaults: Environment;
}

export function wantsValues({ shims, values }: SessionSettings): boolean {
  return shims && values;
}

/** The conditions of a run that starts now. Python's hash seed can't be read back, so it is drawn here. */
export function currentConditions({ processes }: Runtime, env: Environment, keepEntropy: boolean): ValueConditions {
  const [drawn = 0] = crypto.getRandomValues(new Uint32Array(1));
  const hashSeed = /^\d+$/.test(env.PYTHONHASHSEED ?? "") ? Number(env.PYTHONHASHSEED) : drawn || 1;
  const systemTimeZone = processes.systemTimeZone();
  return { keepEntropy, hashSeed, systemTimeZone, timeZone: env.TZ ?? systemTimeZone };
}

/** The recorder's side of keeping a run's clock and random values, or of giving them back. */
export class ValueStore {
  readonly #source: ValueSource & { readonly startedAt: number };
  readonly #onLines: (lines: Uint8Array) => void;
  #log: ValueLog | undefined;

  /** `onLines` is given what the shims log. */
  constructor(source: ValueSource & { readonly startedAt: number }, onLines: (lines: Uint8Array) => void) {
    this.#source = source;
    this.#onLines = onLines;
  }

  open(files: Files, folder: TemporaryFolder, onWarning?: (message: string) => void): ValueWiring {
    const { conditions, startedAt, recorded, keepsOnlyStart } = this.#source;
    const { keepEntropy, timeZone, systemTimeZone } = conditions;
    const onFull = (): void =>
      onWarning?.(`the disk of ${folder.path} is full, so clock and random values may be missing from here on`);
    this.#log = new ValueLog(files, folder, this.#onLines, onFull, keepsOnlyStart);
    folder.makeFolder("claims");
    const seed = { PYTHONHASHSEED: String(conditions.hashSeed) };
    const settings = { log: this.#log.path, keepEntropy, startedAt, launchedAt: Date.now() };
    if (!recorded) return { settings, env: seed, defaults: seed };
    return {
      settings: { ...settings, recorded: layOutValues(recorded, folder) },
      env: { ...seed, TZ: timeZone },
      defaults: { ...seed, TZ: systemTimeZone },
    };
  }

  /** Takes in what the shims have written so far. */
  drain(): void {
    this.#log?.drain();
  }

  close(): void {
    this.#log?.close();
    this.#log = undefined;
  }
}
