import type { ValueConditions } from "../../model/events.ts";
import type { Files, TemporaryFolder } from "../../model/files.ts";
import type { Environment } from "../../model/processes.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { ValueWiring } from "../wiring/wiring.ts";
import { layOutValues, type RecordedValues } from "./recorded-values.ts";
import { ValueLog } from "./value-log.ts";

export interface ValueSessionOptions {
  readonly conditions: ValueConditions;
  /** When the recorded run began. */
  readonly startedAt: number;
  /** Absent while recording. */
  readonly recorded?: RecordedValues;
  onLines(lines: Uint8Array): void;
}

/** The conditions of a run that starts now. Python's hash seed can't be read back, so it is drawn here. */
export function currentConditions({ processes }: Runtime, env: Environment, keepEntropy: boolean): ValueConditions {
  const [drawn = 0] = crypto.getRandomValues(new Uint32Array(1));
  const hashSeed = /^\d+$/.test(env.PYTHONHASHSEED ?? "") ? Number(env.PYTHONHASHSEED) : drawn || 1;
  const systemTimeZone = processes.systemTimeZone();
  return { keepEntropy, hashSeed, systemTimeZone, timeZone: env.TZ ?? systemTimeZone };
}

/** The recorder's side of keeping a run's clock and random values, or of giving them back. */
export class ValueSession {
  readonly #options: ValueSessionOptions;
  #log: ValueLog | undefined;

  constructor(options: ValueSessionOptions) {
    this.#options = options;
  }

  open(files: Files, folder: TemporaryFolder, onWarning?: (message: string) => void): ValueWiring {
    const { conditions, startedAt, recorded, onLines } = this.#options;
    const { keepEntropy, timeZone, systemTimeZone } = conditions;
    this.#log = new ValueLog(files, folder, onLines, () =>
      onWarning?.(`the disk of ${folder.path} is full, so clock and random values may be missing from here on`),
    );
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
