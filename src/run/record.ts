import { CodeInstancesError } from "../model/errors.ts";
import type { Ending, RunEvent, UnrecordedEvent } from "../model/events.ts";
import type { ProgramOptions } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import { VERSION } from "../model/version.ts";
import { createFileLog, type Loss } from "../modes/file-log.ts";
import { Recorder } from "../modes/recorder.ts";
import { namesProxy } from "../proxy/parent-proxy.ts";
import { listedHosts } from "./exemptions.ts";
import { launch, type RunOptions, wantsValues } from "./launch.ts";
import { type LiveOptions, liveUpstream } from "./live-upstream.ts";
import { currentConditions, ValueSession } from "./values/value-session.ts";

export interface RecordOptions extends RunOptions, LiveOptions {
  readonly command: readonly string[];
  /** The instance file. One that is already there is moved aside. */
  readonly output: string;
  /** Names of the environment variables to keep. */
  readonly keepEnv?: readonly string[];
  /** Hosts, as `HOST` or `HOST:PORT`, whose connections go through untouched and unrecorded. */
  readonly passthrough?: readonly string[];
  readonly keepSecrets?: boolean;
  /** Also keep the key material that the program draws. */
  readonly keepEntropy?: boolean;
  readonly stdin?: ProgramOptions["stdin"];
  readonly echo?: ProgramOptions["echo"];
}

export interface RecordResult {
  /** Undefined if part of the run could not be kept. */
  readonly id: string | undefined;
  readonly loss: Loss | undefined;
  /** Where the file that had the output's name is now. */
  readonly movedAside: string | undefined;
  readonly calls: number;
  readonly unrecorded: readonly UnrecordedEvent[];
  readonly ending: Ending;
  readonly timedOut: boolean;
  /** Milliseconds. */
  readonly duration: number;
}

export async function record(runtime: Runtime, options: RecordOptions): Promise<RecordResult> {
  const { command, output, keepEnv = [], keepSecrets = false, stdin = "none", echo = "nowhere", onWarning } = options;
  if (command.length === 0) throw new CodeInstancesError("usage", "there is no command to record");
  const env = runtime.processes.environment();
  const { upstream, trust } = liveUpstream(runtime, env, options);
  const untouched = listedHosts("passthrough", options.passthrough ?? []);
  const log = await createFileLog(runtime, {
    path: output,
    keepSecrets,
    onLoss: ({ cause }) => onWarning?.(`${cause}; the program carries on, but nothing more is kept`),
  });
  const proxied = namesProxy(env);
  const startedAt = Date.now();
  const conditions = wantsValues(options) ? currentConditions(runtime, env, options.keepEntropy ?? false) : undefined;
  const onLines = (bytes: Uint8Array): void => keep({ kind: "values", time: log.now(), bytes });
  const valueSession = conditions && new ValueSession({ conditions, startedAt, onLines });
  const recorder = new Recorder(log, () => valueSession?.drain());
  function keep(event: RunEvent): void {
    log.append(event);
    log.flush();
  }
  const { ending, timedOut } = await launch(runtime, {
    ...options,
    mode: "record",
    upstream,
    untouched,
    trust,
    valueSession,
    proxied,
    responder: recorder,
    program: {
      command,
      env,
      stdin,
      echo,
      onStdio: (stream, bytes) => keep({ kind: "stdio", time: log.now(), stream, bytes }),
    },
    onProgram({ terminals }): void {
      const kept = Object.fromEntries(keepEnv.map((name) => [name, env[name] ?? null]));
      const [tool, directory] = [`codeinstances ${VERSION} on ${runtime.name}`, runtime.processes.directory()];
      keep({
        kind: "start",
        time: 0,
        tool,
        startedAt,
        command,
        directory,
        env: kept,
        terminals,
        proxied,
        values: conditions,
      });
    },
    onSignal: (signal) => keep({ kind: "signal", time: log.now(), signal }),
  }).catch((error: unknown) => {
    log.discard();
    throw error;
  });
  recorder.finish();
  const duration = log.now();
  log.append({ kind: "exit", time: duration, code: ending.code, signal: ending.signal, timedOut });
  const id = log.seal();
  const { calls } = recorder;
  const unrecorded = [...recorder.unrecorded.values()].filter(({ reason }) => reason !== "own");
  return { id, loss: log.loss, movedAside: log.movedAside, calls, unrecorded, ending, timedOut, duration };
}
