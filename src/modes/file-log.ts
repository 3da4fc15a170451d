import { createInstanceWriter } from "../format/writer.ts";
import { type EventLog, endsCall, opensCall, type RunEvent } from "../model/events.ts";
import type { ByteSource } from "../model/files.ts";
import type { Loss } from "../model/kept-run.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Summary } from "../model/summary.ts";
import { redactionFor } from "../protocols/protocols.ts";
import { loadChecksums } from "../redact/checksums.ts";
import { RedactingLog } from "../redact/redacting-log.ts";
import type { Redactor } from "../redact/redactor.ts";

export interface FileLogSettings {
  readonly path: string;
  readonly redactor: Redactor;
  /** Set where one process writes many small files. */
  readonly isOneOfMany?: boolean | undefined;
  onWarning(message: string): void;
  /** Called once, when the file stops taking events. */
  onLoss(loss: Loss): void;
}

export interface FileLog extends EventLog {
  readonly movedAside: string | undefined;
  /** Once it is sealed: where the file is, if another run took its name. */
  readonly movedTo: string | undefined;
  readonly loss: Loss | undefined;
  /** How many have been written. */
  readonly frames: number;
  /** For an event that has been through redaction already. */
  appendRedacted(event: RunEvent): void;
  /** All that is in the file so far, readable until it is sealed. Undefined for a device or pipe. */
  written(): ByteSource | undefined;
  /** Returns the id, or undefined after a loss. */
  seal(summary?: Summary): string | undefined;
  /** Closes the file without a seal. */
  leaveUnfinished(): void;
  /** For a run that never began: leaves the folder as it was. Does nothing once there are events. */
  discard(): void;
}

/** The log of a run that starts now: credentials are taken out, and the rest goes to an instance file. */
export async function createFileLog(runtime: Runtime, options: FileLogSettings): Promise<FileLog> {
  const { path, redactor, onWarning, onLoss } = options;
  if (!redactor.idle) await loadChecksums();
  const file = runtime.files.create(path);
  const writer = createInstanceWriter(file, runtime.codecs, options.isOneOfMany);
  const started = performance.now();
  const now = (): number => performance.now() - started;
  /** Calls whose last event isn't yet known to be in the file. */
  const unsafe = new Set<number>();
  const justFinished: number[] = [];
  let lastCall = 0;
  let empty = true;
  let loss: Loss | undefined;

  function checkWritten(): void {
    if (loss) return;
    if (!writer.failure) {
      for (const call of justFinished.splice(0)) unsafe.delete(call);
      return;
    }
    const [fromCall = lastCall + 1] = unsafe;
    loss = { cause: writer.failure.message, time: now(), fromCall };
    onLoss(loss);
  }

  const plain: EventLog = {
    now,
    append(event): void {
      if (loss) return;
      empty = false;
      if (opensCall(event)) {
        lastCall = event.call;
        unsafe.add(event.call);
      } else if (endsCall(event)) {
        justFinished.push(event.call);
      }
      writer.append(event);
    },
    flush(): void {
      writer.flush();
      checkWritten();
    },
  };
  const redacting = redactor.idle ? undefined : new RedactingLog(plain, redactor, redactionFor, onWarning);
  const log = redacting ?? plain;
  const { secrets } = redactor;
  function keepVariables(): void {
    for (const variable of secrets.takeNewVariables()) log.append({ kind: "variable", time: now(), variable });
  }
  function flushAll(): void {
    redacting?.release();
    keepVariables();
    log.flush();
  }
  return {
    now,
    append(event): void {
      // A server can't repeat a secret before the program has sent it.
      if (event.kind !== "response" && !("side" in event && event.side === "response")) secrets.catchUp();
      if (event.kind === "exit") flushAll();
      log.append(event);
      keepVariables();
    },
    appendRedacted: plain.append,
    flush: () => log.flush(),
    movedAside: file.movedAside,
    get movedTo(): string | undefined {
      return file.movedTo;
    },
    get loss(): Loss | undefined {
      return loss;
    },
    get frames(): number {
      return writer.frames;
    },
    discard(): void {
      if (empty) file.discard();
    },
    leaveUnfinished(): void {
      flushAll();
      file.close();
    },
    written(): ByteSource | undefined {
      flushAll();
      return file.written();
    },
    seal(summary): string | undefined {
      flushAll();
      const id = writer.seal(summary);
      checkWritten();
      return id;
    },
  };
}
