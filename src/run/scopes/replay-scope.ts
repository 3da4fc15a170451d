import { isRefusal } from "../../model/report.ts";
import type { Run } from "../../model/run.ts";
import type { Scope } from "../../model/scope.ts";
import { counted, someOf } from "../../model/wording.ts";
import type { Progress } from "../../modes/progress.ts";
import { ResponseCheck, type ResponseFindings } from "../../modes/scopes/response-check.ts";
import type { ReplaySession } from "../../session/replay-session.ts";
import type { Launcher } from "../launch.ts";
import type { ReplaySettings } from "../settings.ts";
import { scopeLauncher } from "./launch-scope.ts";

export interface ScopeReplay {
  readonly launch: Launcher;
  /** Call once the program has ended. Tells the session's verdict what is worth a note. */
  finish(): ResponseFindings;
}

/** What a replay does beyond the usual for a run that is one request or job. */
export async function scopeReplay(
  run: Run,
  scope: Scope,
  { responder, redactor, verdict }: ReplaySession,
  settings: ReplaySettings,
): Promise<ScopeReplay> {
  const { progress } = responder;
  const check = await ResponseCheck.create(run, redactor, settings);
  const redact = (text: string): string => redactor.text(text, "received");
  return {
    launch: scopeLauncher({ ...settings, run, scope, responder, progress, recorder: check.recorder, redact }),
    finish(): ResponseFindings {
      const findings = check.finish(progress);
      for (const note of findings.notes) verdict.note(note);
      if (findings.turnedAway) verdict.hint(findings.turnedAway);
      if (progress.divergences.some(isRefusal)) for (const hint of missingState(run, scope)) verdict.hint(hint);
      if (run.exit?.overlapped) for (const hint of mixUps(progress, scope)) verdict.hint(hint);
      return findings;
    },
  };
}

/** Nothing shows it when the program's own queue does one scope's work in another's context. */
function mixUps({ divergences, missing }: Progress, { kind }: Scope): string[] {
  const doubts = [
    ...(divergences.some(isRefusal) ? ["a call that this file lacks may be in another's"] : []),
    ...(missing.length > 0 ? ["a recorded call that wasn't made may be another's"] : []),
  ];
  const cause = `when recorded, this ${kind} overlapped with others; if the program batches or queues their work`;
  return doubts.length > 0 ? [`${cause}, ${doubts.join(", and ")}`] : [];
}

/** Why a call may be missing from the file although the code is the same. */
function missingState({ events }: Run, { kind, earlier = 0 }: Scope): string[] {
  const unattributed = events.flatMap((event) =>
    event.kind === "unrecorded" && event.reason === "unattributed" ? [event.endpoint] : [],
  );
  const unkept = `calls to ${someOf(unattributed)} were made in this ${kind}'s time, but weren't kept: nothing showed whose they were`;
  const afresh = `when recorded, its process had begun ${counted(earlier, `earlier ${kind}`)}; a replay starts afresh, without what those left in memory, such as a cache`;
  return [...(unattributed.length > 0 ? [unkept] : []), ...(earlier > 0 ? [afresh] : [])];
}
