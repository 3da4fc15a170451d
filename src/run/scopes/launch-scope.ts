import { encodeUtf8 } from "../../model/bytes.ts";
import { OptionError } from "../../model/errors.ts";
import type { Run } from "../../model/run.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { Scope } from "../../model/scope.ts";
import { within } from "../../model/waiting.ts";
import type { Forker } from "../../modes/forker.ts";
import type { Progress } from "../../modes/progress.ts";
import type { Recorder } from "../../modes/recorder.ts";
import type { Replayer } from "../../modes/replayer.ts";
import { type Launcher, launch } from "../launch.ts";
import { OutputTail } from "../output-tail.ts";
import type { ReplaySettings } from "../settings.ts";
import { guarded } from "./call-guard.ts";
import { ScopeRerun } from "./scope-rerun.ts";

export interface ScopeLaunch extends Pick<ReplaySettings, "header" | "withoutSignals"> {
  readonly run: Run;
  readonly scope: Scope;
  readonly responder: Replayer | Forker;
  readonly progress: Progress;
  /** Given the request and its response as a call, and told which calls are the start-up's. */
  readonly recorder: Recorder;
  onValues?(lines: Uint8Array): void;
  redact(text: string): string;
}

/** A server gets only this long to stop, since the calls that it makes meanwhile aren't answered. */
const STOPPING_MS = 1000;
const KEPT_STDERR_BYTES = 64 * 1024;

/**
 * Runs a program until it has done one request or job again, and stops it. The output and the ending that this reports
 * are that request's or job's.
 */
export function scopeLauncher(given: ScopeLaunch): Launcher {
  const { run, scope, recorder, onValues = (): void => {} } = given;
  return async (runtime: Runtime, session, launched, settings) => {
    if (!settings.shims)
      throw new OptionError("shims", "are needed", () => `only the shims can replay one ${scope.kind}`);
    recorder.role = "start-up";
    const rerun = new ScopeRerun(runtime, run, scope, {
      ...given,
      waitsForEnd: given.withoutSignals ?? false,
      sink: { recorder, onStdio: launched.onStdio, onValues },
      onBegun(): void {
        session.values?.drain();
        recorder.role = undefined;
      },
      onWarning: settings.onWarning,
    });
    const stderr = new OutputTail(KEPT_STDERR_BYTES);
    const finished = await launch(
      runtime,
      { ...session, responder: guarded(given.responder, rerun), scopes: rerun.journal },
      {
        ...launched,
        onProgram(program, signalCommands): void {
          launched.onProgram(program, signalCommands);
          void rerun.over.promise.then(async () => {
            program.signalTree("SIGTERM");
            await within(STOPPING_MS, program.ended);
            program.signalTree("SIGKILL");
          });
        },
        onStdio: (stream, bytes) => stream === "stderr" && stderr.add(bytes),
      },
      { ...settings, killLeftovers: true },
    );
    // Why a program never got as far as its request is in its own output.
    if (!rerun.followed && stderr.text() !== "") launched.onStdio("stderr", encodeUtf8(stderr.text()));
    return { ...finished, ending: rerun.finish(finished.ending) };
  };
}
