import { listedHosts } from "../model/host-pattern.ts";
import type { ReplayReport } from "../model/report.ts";
import { type Run, valuePieces } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { Replayer, type ReplayerOptions } from "../modes/replayer.ts";
import { Verdict, type VerdictOptions } from "../modes/verdict.ts";
import { showsDebugger, startsDebugger } from "./debugger.ts";
import { launch, wantsValues } from "./launch.ts";
import { liveUpstream } from "./live-upstream.ts";
import { offlineUpstream } from "./offline-upstream.ts";
import { type RerunOptions, rerunOf } from "./rerun.ts";
import { resendSignals } from "./resend-signals.ts";
import { missingSecrets, type RedactOptions, redactorFor, withPlaceholders, withRealSecrets } from "./secrets.ts";
import { readRecordedValues } from "./values/recorded-values.ts";
import { ValueNotes } from "./values/value-notes.ts";
import { ValueSession } from "./values/value-session.ts";

export interface ReplayOptions extends RerunOptions, ReplayerOptions, VerdictOptions, RedactOptions {
  /** Don't send the program the signals that it got when recorded. */
  readonly withoutSignals?: boolean;
}

export interface Replayed {
  readonly report: ReplayReport;
  readonly timedOut: boolean;
  /** Takes out the credentials that came to light in this replay. */
  redact(text: string): string;
}

export async function replayRun(runtime: Runtime, run: Run, options: ReplayOptions): Promise<Replayed> {
  const allowed = listedHosts("allow", options.allow ?? []);
  const rerun = rerunOf(runtime, run, options);
  const program = options.allow?.length
    ? withRealSecrets(rerun, run).program
    : { ...rerun, env: withPlaceholders(rerun.env, run.start, false) };
  const missing = options.allow?.length ? missingSecrets(run.start, rerun.env) : [];
  if (missing.length > 0)
    options.onWarning?.(`not set, so an allowed host may get a placeholder: ${missing.join(", ")}`);
  const sanitizer = redactorFor(runtime, run.start, program, options);
  const replayer = await Replayer.create(run, { ...options, sanitizer, codecs: runtime.codecs });
  const { timeline } = replayer.progress;
  timeline.debugging = startsDebugger(rerun.command);
  const network = options.allow?.length
    ? liveUpstream(runtime, rerun.env, options)
    : offlineUpstream(runtime, rerun.env, replayer.network.hasOwnServers);
  const verdict = new Verdict(run, replayer, options, sanitizer);
  const { values: conditions, startedAt } = run.start;
  const recorded = readRecordedValues(valuePieces(run.events));
  const valueNotes = new ValueNotes();
  const onLines = (lines: Uint8Array): void => valueNotes.add(lines);
  const valueSession =
    conditions && wantsValues(options) ? new ValueSession({ conditions, startedAt, recorded, onLines }) : undefined;
  const { ending, timedOut } = await launch(runtime, {
    ...options,
    mode: "replay",
    ...network,
    untouched: (endpoint) => allowed(endpoint) && replayer.isOutside(endpoint),
    valueSession,
    proxied: run.start.proxied ?? false,
    responder: replayer,
    calls: replayer.progress.calls.length,
    mayBeOwn: (endpoint) => replayer.network.hasOwnServers || !replayer.connections.hasCallsTo(endpoint),
    program: {
      ...program,
      onStdio(stream, bytes): void {
        timeline.debugging ||= showsDebugger(bytes);
        verdict.addOutput(stream, bytes);
      },
    },
    onProgram(program): void {
      verdict.begin(program.terminals);
      const onDue = (signal: string): void => {
        if (timeline.debugging)
          options.onWarning?.(`the recorded run got ${signal} here; it is held back for the debugger`);
        else verdict.note(`the program was sent ${signal}, as it was when recorded`);
      };
      if (!options.withoutSignals && !options.trafficOnly)
        void resendSignals(run, program, timeline, () => verdict.printed, onDue);
      void program.ended.then(() => timeline.stop());
    },
  });
  if (timedOut) verdict.note("the program was ended by --timeout");
  for (const note of valueNotes.sentences()) verdict.note(note);
  if (recorded.drewEntropy) {
    verdict.hint(
      "the run drew key material that wasn't kept; if the difference comes from that, record with --keep-entropy",
    );
  }
  return { report: verdict.report(ending), timedOut, redact: (text) => sanitizer.text(text) };
}
