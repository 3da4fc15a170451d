import { systemClock } from "../model/clock.ts";
import type { Environment } from "../model/processes.ts";
import type { CallsReport } from "../model/report.ts";
import { type Run, valuePieces } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import type { OutputFindings } from "../modes/output-check.ts";
import { redactionNotes } from "../modes/redaction-notes.ts";
import { Replayer, type ReplayerSettings } from "../modes/replayer.ts";
import { redactorFor } from "../modes/run-secrets.ts";
import { toolHint } from "../modes/tool-hint.ts";
import { Verdict } from "../modes/verdict.ts";
import { programTexts } from "./program-text.ts";
import { VariableFeed } from "./secrets/variable-feed.ts";
import { liveAccess, offlineAccess } from "./server-access.ts";
import type { Session } from "./session.ts";
import type { ReplayingSettings } from "./settings.ts";
import { readRecordedValues } from "./values/recorded-values.ts";
import { ValueNotes } from "./values/value-notes.ts";
import { ValueStore, wantsValues } from "./values/value-store.ts";

/** Where the secrets of a run that is made again can stand. The command is empty if there is no program. */
export interface Caller {
  readonly env: Environment;
  readonly command: readonly string[];
  readonly directory?: string | undefined;
}

export interface ReplaySession extends Session {
  readonly responder: Replayer;
  readonly verdict: Verdict;
  /** Makes what the run does now comparable with the recording, and knows the credentials that came to light. */
  readonly redactor: ReturnType<typeof redactorFor>;
  /** Call once the last call has been made. `stderr` is the end of the program's. */
  finish(output?: OutputFindings, stderr?: string): CallsReport;
}

/** Answers calls from a recording. */
export async function replaySession(
  runtime: Runtime,
  run: Run,
  caller: Caller,
  settings: ReplayingSettings & ReplayerSettings,
): Promise<ReplaySession> {
  const { allow } = settings;
  const redactor = redactorFor(runtime, run, caller, settings);
  const replayer = await Replayer.create(run, {
    ...settings,
    // A call that may be skipped isn't worth waiting for.
    judgesOrder: !settings.maySkip,
    sanitizer: redactor,
    codecs: runtime.codecs,
    clock: systemClock,
  });
  const { hasOwnServers } = replayer.network;
  const verdict = new Verdict(run, replayer, caller.env);
  const { values: conditions, startedAt, proxied = false } = run.start;
  const recorded = readRecordedValues(valuePieces(run.events));
  const valueNotes = new ValueNotes();
  let ran: readonly (readonly string[])[] = [];
  return {
    mode: "replay",
    responder: replayer,
    servers: allow ? liveAccess(runtime, caller.env, settings) : offlineAccess(runtime, caller.env, hasOwnServers),
    untouched: (endpoint) => allow?.(endpoint) === true && replayer.isOutside(endpoint),
    knows: (endpoint) => replayer.connections.knows(endpoint),
    wasGated: run.start.gated ?? false,
    proxied,
    commands: {
      tools: run.start.tools ?? [],
      runTools: settings.runTool,
      isLive: () => false,
      unusedCalls: () => replayer.progress.ledger.unused(),
      onRan(commands): void {
        ran = commands.map((words) => redactor.command(words));
      },
    },
    variables: new VariableFeed(redactor.secrets),
    values:
      conditions && wantsValues(settings)
        ? new ValueStore({ conditions, startedAt, recorded }, (lines) => valueNotes.add(lines))
        : undefined,
    expectedCalls: replayer.progress.ledger.calls.length,
    mayBeOwn: (endpoint) => hasOwnServers || !replayer.connections.hasCallsTo(endpoint),
    verdict,
    redactor,
    finish(output, stderr = ""): CallsReport {
      for (const note of valueNotes.sentences()) verdict.note(note);
      if (recorded.drewEntropy) {
        verdict.hint(
          "the run drew key material that wasn't kept; if the difference comes from that, record with --keep-entropy",
        );
      }
      const report = verdict.report(output);
      const { command, directory = runtime.processes.directory() } = caller;
      const hint = toolHint(report.divergences[0], ran, () => programTexts(runtime.files, command, directory)) ?? [];
      return { ...report, notes: [...redactionNotes(run, report.divergences, stderr), ...report.notes].concat(hint) };
    },
  };
}
