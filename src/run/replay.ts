import type { Ending } from "../model/events.ts";
import type { ReplayReport } from "../model/report.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { replayedScopeOf } from "../model/scope.ts";
import { OutputCheck } from "../modes/output-check.ts";
import { replaySession } from "../session/replay-session.ts";
import type { CrashFindings, Printed } from "./crash.ts";
import { showsDebugger, startsDebugger } from "./debugger.ts";
import { type Launch, launch, NO_CALLS_SEEN } from "./launch.ts";
import { OutputTail } from "./output-tail.ts";
import { withRealSecrets } from "./real-secrets.ts";
import { type Prepared, withRerun } from "./rerun.ts";
import { resendSignals } from "./resend-signals.ts";
import { replayEnvironment } from "./secrets.ts";
import type { ReplaySettings } from "./settings.ts";

/** Enough for the traceback of a deep framework. */
const SEARCHED_FOR_CRASH_BYTES = 256 * 1024;

export interface Replayed {
  readonly report: ReplayReport;
  readonly timedOut: boolean;
  /** The notes which say that a match may prove less than it seems to. */
  readonly cautions: readonly string[];
  /** Set if the server refused a placeholder in the request, so that its ending proves nothing. */
  readonly turnedAway?: string | undefined;
  /** Takes out the credentials that came to light in this replay. */
  redact(text: string): string;
}

export function replayRun(runtime: Runtime, run: Run, settings: ReplaySettings): Promise<Replayed> {
  const isLive = settings.allow !== undefined;
  return withRerun(runtime, run, { ...settings, isLive }, (prepared) =>
    replayPrepared(runtime, run, prepared, settings),
  );
}

async function replayPrepared(
  runtime: Runtime,
  run: Run,
  { rerun, inside, copy }: Prepared,
  settings: ReplaySettings,
): Promise<Replayed> {
  const restored = settings.allow ? withRealSecrets(rerun, run).program : rerun;
  const { env, hints } = await replayEnvironment(inside, run, restored, settings);
  const program = { ...restored, env };
  const session = await replaySession(runtime, run, program, settings);
  const { verdict, redactor } = session;
  for (const note of copy ? [...copy.notes, ...copy.cautions] : []) verdict.note(note);
  for (const hint of [...hints, ...(copy?.hints ?? [])]) verdict.hint(hint);
  const { timeline } = session.responder.progress;
  timeline.debugging = startsDebugger(rerun.command);
  const redact = (text: string): string => redactor.text(text);
  const scope = replayedScopeOf(run);
  const scoped = scope && (await (await import("./scopes/replay-scope.ts")).scopeReplay(run, scope, session, settings));
  // What a server prints is its log. Its response says whether it did the same.
  const output = new OutputCheck(
    run,
    { ...settings, ...(scope?.kind === "request" && { ignoreStdout: true }) },
    redactor,
  );
  const tails = { stdout: new OutputTail(SEARCHED_FOR_CRASH_BYTES), stderr: new OutputTail(SEARCHED_FOR_CRASH_BYTES) };
  function onSignalDue(signal: string): void {
    if (timeline.debugging) settings.onWarning(`the recorded run got ${signal} here; it is held back for the debugger`);
    else verdict.note(`the program was sent ${signal}, as it was when recorded`);
  }
  const observer: Omit<Launch, "program"> = {
    onProgram(started, signalCommands): void {
      output.begin(started.terminals);
      // Ctrl-C goes to the whole process group, and the kept commands wait for it.
      const signal = (name: string): void => {
        started.signal(name);
        signalCommands(name);
      };
      if (!settings.withoutSignals && !scope)
        void resendSignals(run, { ...started, signal }, timeline, () => output.printed, onSignalDue);
      void started.ended.then(() => timeline.stop());
    },
    onStdio(stream, bytes): void {
      timeline.debugging ||= showsDebugger(bytes);
      output.add(stream, bytes);
      if (stream !== "stdin") tails[stream].add(bytes);
    },
  };
  const effects = copy?.playEffects(session.responder, redactor, settings);
  const loaded: string[] = [];
  const watching = { ...settings, onSource: copy && ((path: string) => void loaded.push(path)) };
  const { ending, timedOut, ...gating } = await (scoped?.launch ?? launch)(
    inside,
    session,
    { program, ...observer },
    watching,
  );
  effects?.finish();
  const doubts = effects?.maker.cautions() ?? [];
  const files =
    copy && (await (await import("./workspace/file-findings.ts")).fileFindings(run, copy, loaded, redactor, settings));
  for (const note of [...doubts, ...(files?.notes ?? [])]) verdict.note(note);
  if (timedOut) verdict.note("the program was ended by --timeout");
  if (gating.gated && /no new privileges/i.test(tails.stderr.text())) {
    verdict.hint("programs such as sudo don't work under the gate; give --no-gate");
  }
  const { crash, exceptions } = ending.code === 0 || timedOut ? NO_CRASH : await crashOf(run, ending, tails, redact);
  const printed = output.finish(ending, exceptions);
  const served = scoped?.finish();
  const divergences = [...(served?.divergences ?? []), ...printed.divergences, ...(files?.divergences ?? [])];
  const calls = session.finish({ ...printed, divergences, crashed: crash !== undefined }, tails.stderr.text());
  const notes = calls.notes.filter((note) => !served?.voidNotes.includes(note));
  const report = { ...calls, notes, ending, ...(crash && !calls.matched && { crash }), ...gating };
  if (!gating.gated && report.calls.recorded === 0 && report.matched) settings.onWarning(NO_CALLS_SEEN);
  const cautions = [...(copy?.cautions ?? []), ...doubts, ...(files?.notes ?? [])];
  return { report, timedOut, cautions, turnedAway: served?.turnedAway, redact };
}

const NO_CRASH: CrashFindings = {};

async function crashOf(
  run: Run,
  ending: Ending,
  { stdout, stderr }: Record<keyof Printed, OutputTail>,
  redact: Replayed["redact"],
): Promise<CrashFindings> {
  const { findCrash } = await import("./crash.ts");
  return findCrash(run, ending, { stdout: redact(stdout.text()), stderr: redact(stderr.text()) });
}
