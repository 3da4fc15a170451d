// A snapshot is written when the run starts. A program may later show that something in it is a credential, as by
// sending the line of a file as its key. Then the instance is written again without that.
import { withRun } from "../format/with-run.ts";
import { messageOf } from "../model/errors.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { createFileLog, type FileLogSettings } from "../modes/file-log.ts";
import { closingSummary } from "./closing-summary.ts";

function holdsFile<Event extends { readonly kind: string }>(
  event: Event,
): event is Extract<Event, { kind: "entry" | "git-object" | "effect" }> {
  return ["entry", "git-object", "effect"].includes(event.kind);
}

/** Resolves to the id of the instance at `path`, which is sealed and has the id `id`. Never rejects. */
export async function withoutLateSecrets(
  runtime: Runtime,
  id: string,
  settings: Omit<FileLogSettings, "onLoss">,
): Promise<string> {
  const { path, redactor, onWarning } = settings;
  const disk = await runtime.disk();
  const holdsSecret = ({ events }: Run): boolean =>
    events.some(
      (event) =>
        holdsFile(event) && redactor.secrets.rule(runtime.codecs.latin1(event.bytes.read()), 0, false).spans.length > 0,
    );
  async function rewrite(run: Run): Promise<string> {
    const real = runtime.files.realPath(path);
    const draft = `${real}.draft`;
    const log = await createFileLog(runtime, { ...settings, path: draft, onLoss: () => {} });
    for (const event of run.events) {
      const whole = "bytes" in event ? { ...event, bytes: event.bytes.read() } : event;
      if (holdsFile(whole)) log.append(whole);
      else log.appendRedacted(whole);
    }
    const sealed = log.seal(await closingSummary(log, run.calls.length, runtime.codecs));
    if (sealed === undefined) {
      disk.remove(draft);
      throw new Error(log.loss?.cause);
    }
    disk.move(draft, real);
    return sealed;
  }
  try {
    return await withRun(runtime, path, (run) => (holdsSecret(run) ? rewrite(run) : id));
  } catch (error) {
    onWarning(`the workspace's files may hold a credential that came to light during the run: ${messageOf(error)}`);
    return id;
  }
}
