import { withRun } from "../format/with-run.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { RunEvent, StartEvent } from "../model/events.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { shortened } from "../model/wording.ts";
import { parsePatterns } from "../redact/patterns.ts";
import { createFileLog } from "./file-log.ts";
import { findSecrets } from "./run-secrets.ts";

export interface RedactFileOptions {
  /** Must not exist. */
  readonly output: string;
  readonly match?: readonly (string | RegExp)[];
  onWarning?(message: string): void;
}

export interface RedactedFile {
  /** Undefined for the copy of an unfinished run, which is unfinished too. */
  readonly id: string | undefined;
  readonly replaced: number;
}

/** Copies an instance without the patterns' matches, credential fields and this environment's secrets. */
export async function redactFile(runtime: Runtime, path: string, options: RedactFileOptions): Promise<RedactedFile> {
  const { output, match = [], onWarning = (): void => {} } = options;
  const redact = parsePatterns("match", match);
  if (runtime.files.kindOf(output))
    throw new CodeInstancesError("file", `${output} already exists, and redact never overwrites`);
  return withRun(runtime, path, async (run) => {
    refuseUnknownParts(run, path);
    const { start } = run;
    const kept = Object.entries(start.env).flatMap(([name, value]) => (value === null ? [] : [[name, value] as const]));
    const own = findSecrets(runtime, Object.fromEntries(kept), { redact });
    const { redactor, stored } = findSecrets(
      runtime,
      { ...runtime.processes.environment(), ...Object.fromEntries(kept) },
      { redact },
    );
    const log = await createFileLog(runtime, { path: output, redactor, onWarning, onLoss: () => {} });
    const clean = (values: StartEvent["env"]): StartEvent["env"] =>
      Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value && redactor.text(value)]));
    const secrets = { ...(start.secrets ?? stored.secrets), ...own.stored.secrets };
    log.append({ ...start, env: clean(start.env), secrets, keptSecrets: undefined });
    for (const event of eventsAfterStart(run)) log.append(event);
    if (run.id === undefined) log.leaveUnfinished();
    const id = run.id && log.seal();
    if (log.loss) throw new CodeInstancesError("file", log.loss.cause);
    return { id, replaced: redactor.replaced };
  });
}

/** What this release skipped can't be checked for secrets, and a copy without it would pass for the whole run. */
function refuseUnknownParts({ skipped = [] }: Run, path: string): void {
  if (skipped.length === 0) return;
  const parts = skipped.map((part) => JSON.stringify(shortened(part, 60))).join(", ");
  const message = `can't redact ${path}: it holds ${parts}, which this release doesn't know: upgrade codeinstances`;
  throw new CodeInstancesError("version", message);
}

function* eventsAfterStart({ events }: Run): Generator<RunEvent> {
  for (const event of events) {
    if (event.kind !== "start") yield "bytes" in event ? { ...event, bytes: event.bytes.read() } : event;
  }
}
