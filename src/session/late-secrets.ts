// A program may show that something is a credential only once that is in the instance, as by sending a line of its
// workspace's snapshot as its key. Then the instance is written again without that.

import { messageOf } from "../model/errors.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { createFileLog, type FileLog, type FileLogSettings } from "../modes/file-log.ts";
import { withoutLateCredentials } from "../modes/scopes/late-credentials.ts";
import { withRun } from "../store/open-run.ts";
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
  function copyWorkspaceRun(run: Run, log: FileLog): void {
    for (const event of run.events) {
      const whole = "bytes" in event ? { ...event, bytes: event.bytes.read() } : event;
      if (holdsFile(whole)) log.append(whole);
      else log.appendRedacted(whole);
    }
  }
  async function mend(run: Run): Promise<string> {
    // Only the fork of a request or job has a focus, and it has no workspace.
    const { focus } = redactor.secrets;
    if (!focus) return holdsSecret(run) ? rewrite((log) => copyWorkspaceRun(run, log)) : id;
    const copy = await withoutLateCredentials(run, focus.late, runtime.codecs, onWarning);
    return copy ? rewrite((log) => copy(log.appendRedacted)) : id;
  }
  async function rewrite(fill: (log: FileLog) => void): Promise<string> {
    const real = runtime.files.realPath(path);
    const draft = `${real}.draft`;
    const log = await createFileLog(runtime, { ...settings, path: draft, onLoss: () => {} });
    fill(log);
    const sealed = log.seal(await closingSummary(log, runtime.codecs));
    if (sealed === undefined) {
      disk.remove(draft);
      throw new Error(log.loss?.cause);
    }
    disk.move(draft, real);
    return sealed;
  }
  try {
    return await withRun(runtime, path, mend);
  } catch (error) {
    onWarning(`${path} may hold a credential that came to light during the run: ${messageOf(error)}`);
    return id;
  }
}
