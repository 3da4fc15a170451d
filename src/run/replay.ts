import type { ReplayReport } from "../model/report.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { OutputCheck, type OutputOptions } from "../modes/output-check.ts";
import { type ReplayingOptions, replaySession } from "../session/replay-session.ts";
import { showsDebugger, startsDebugger } from "./debugger.ts";
import { type Launch, launch } from "./launch.ts";
import { type RerunOptions, rerunOf } from "./rerun.ts";
import { resendSignals } from "./resend-signals.ts";
import { replayEnvironment, withRealSecrets } from "./secrets.ts";

export interface ReplayOptions extends RerunOptions, ReplayingOptions, OutputOptions {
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
  const rerun = rerunOf(runtime, run, options);
  const program = {
    ...(options.allow?.length ? withRealSecrets(rerun, run).program : rerun),
    env: replayEnvironment(rerun.env, run.start, options),
  };
  const session = await replaySession(runtime, run, program, options);
  const { verdict, redactor } = session;
  const { timeline } = session.responder.progress;
  timeline.debugging = startsDebugger(rerun.command);
  const output = new OutputCheck(run, options, redactor);
  function onSignalDue(signal: string): void {
    if (timeline.debugging)
      options.onWarning?.(`the recorded run got ${signal} here; it is held back for the debugger`);
    else verdict.note(`the program was sent ${signal}, as it was when recorded`);
  }
  const observer: Omit<Launch, "program"> = {
    onProgram(started): void {
      output.begin(started.terminals);
      if (!options.withoutSignals) void resendSignals(run, started, timeline, () => output.printed, onSignalDue);
      void started.ended.then(() => timeline.stop());
    },
    onStdio(stream, bytes): void {
      timeline.debugging ||= showsDebugger(bytes);
      output.add(stream, bytes);
    },
  };
  const { ending, timedOut } = await launch(runtime, session, { program, ...observer }, options);
  if (timedOut) verdict.note("the program was ended by --timeout");
  const report = { ...session.finish(output.finish(ending)), ending };
  return { report, timedOut, redact: (text) => redactor.text(text) };
}
