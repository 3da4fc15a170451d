import type { RunEvent, StartEvent } from "../model/events.ts";
import type { Responder } from "../model/exchange.ts";
import type { KeptRun } from "../model/kept-run.ts";
import type { ProgramOptions } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import { VERSION } from "../model/version.ts";
import { createFileLog } from "../modes/file-log.ts";
import { Recorder } from "../modes/recorder.ts";
import { findSecrets, type RedactOptions } from "../modes/run-secrets.ts";
import { closingSummary } from "./closing-summary.ts";
import { type Launch, launch, type RunOptions } from "./launch.ts";
import { ValueSession, type ValueSessionOptions } from "./values/value-session.ts";

/** What recording and forking have in common. */
export interface KeepOptions extends RunOptions, RedactOptions {
  /** The instance file. One that is already there is moved aside. */
  readonly output: string;
  readonly keepSecrets?: boolean;
}

/** What they do differently. */
export interface Keeping extends Pick<Launch, "mode" | "upstream" | "trust" | "untouched" | "proxied"> {
  readonly program: Omit<ProgramOptions, "echo" | "onStdio">;
  readonly start: Pick<StartEvent, "env" | "fork" | "requires">;
  /** Input that the program is fed from another file. */
  readonly fedInput?: Uint8Array;
  readonly values: (Omit<ValueSessionOptions, "onLines" | "startedAt"> & { readonly startedAt?: number }) | undefined;
  responderOver(recorder: Recorder): Responder;
}

/** Runs a program, and keeps all that it does in a new instance. */
export async function keepRun(runtime: Runtime, options: KeepOptions, keeping: Keeping): Promise<KeptRun> {
  const { output, onWarning, trafficOnly } = options;
  const { program, values, proxied, fedInput } = keeping;
  const { redactor, stored } = findSecrets(runtime, program.env, {
    ...options,
    keepEnv: Object.keys(keeping.start.env),
  });
  const log = await createFileLog(runtime, {
    path: output,
    redactor,
    onWarning: (message) => onWarning?.(message),
    onLoss: ({ cause }) => onWarning?.(`${cause}; the program carries on, but nothing more is kept`),
  });
  function keep(event: RunEvent): void {
    log.append(event);
    log.flush();
  }
  const startedAt = Date.now();
  const onLines = (bytes: Uint8Array): void => keep({ kind: "values", time: log.now(), bytes });
  const valueSession = values && new ValueSession({ startedAt, ...values, onLines });
  const recorder = new Recorder(log, () => valueSession?.drain());
  const { ending, timedOut } = await launch(runtime, {
    ...options,
    mode: keeping.mode,
    upstream: keeping.upstream,
    trust: keeping.trust,
    untouched: keeping.untouched,
    proxied,
    valueSession,
    responder: keeping.responderOver(recorder),
    program: { ...program, onStdio: (stream, bytes) => keep({ kind: "stdio", time: log.now(), stream, bytes }) },
    onProgram({ terminals }): void {
      keep({
        kind: "start",
        time: 0,
        tool: `codeinstances ${VERSION} on ${runtime.name}`,
        startedAt,
        command: program.command,
        directory: program.directory ?? runtime.processes.directory(),
        terminals,
        proxied,
        values: values?.conditions,
        trafficOnly,
        ...stored,
        ...keeping.start,
      });
      if (fedInput) keep({ kind: "stdio", time: 0, stream: "stdin", bytes: fedInput });
    },
    onSignal: trafficOnly ? undefined : (signal) => keep({ kind: "signal", time: log.now(), signal }),
  }).catch((error: unknown) => {
    log.discard();
    throw error;
  });
  recorder.finish();
  const duration = log.now();
  if (!trafficOnly) log.append({ kind: "exit", time: duration, code: ending.code, signal: ending.signal, timedOut });
  const id = log.seal(await closingSummary(log, recorder.calls, runtime.codecs));
  const unrecorded = [...recorder.unrecorded.values()].flatMap(({ endpoint, reason }) =>
    reason === "own" ? [] : [{ endpoint, reason }],
  );
  return {
    id,
    loss: log.loss,
    movedAside: log.movedAside,
    movedTo: log.movedTo,
    calls: recorder.calls,
    unrecorded,
    ending,
    timedOut,
    duration,
  };
}
