import type { Environment, Processes } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Watch } from "../model/watch.ts";
import type { RunOptions } from "../run/launch.ts";
import type { LiveOptions } from "../run/live-upstream.ts";
import { absolutePath } from "../runtime/path-of.ts";
import { runtime } from "../runtime/runtime.ts";
import { checkOptions, checkPath } from "./check.ts";
import type { ProgramOptions, ProxyOptions } from "./options.ts";

export interface Setting {
  /** With the caller's environment and working directory as its own. */
  readonly runtime: Runtime;
  readonly watch: Watch;
  readonly core: RunOptions & Required<Pick<LiveOptions, "upstreamCa">>;
}

/** Runs a task that starts a program. A callback that throws can't break the run: its error comes once that is over. */
export async function runWith<T>(
  options: ProxyOptions & ProgramOptions,
  task: (setting: Setting) => Promise<T>,
): Promise<T> {
  checkOptions(options);
  const { signal, terminal, upstreamCa = [] } = options;
  signal?.throwIfAborted();
  const thrown: unknown[] = [];
  const guarded =
    <Args extends unknown[]>(callback: ((...args: Args) => void) | undefined) =>
    (...args: Args): void => {
      try {
        callback?.(...args);
      } catch (error) {
        if (thrown.length === 0) thrown.push(error);
      }
    };
  const onProgress = guarded(options.onProgress);
  const result = await task({
    runtime: { ...runtime, processes: processesFor(options) },
    watch: { signal, onProgress },
    core: {
      upstreamCa: upstreamCa.map((path) => checkPath("each of upstreamCa", path)),
      stop: signal,
      echo: terminal?.echo ?? "nowhere",
      onStart: terminal?.onStart,
      onWarning: guarded(options.onWarning),
      onOutput: guarded(options.onOutput),
      onProgress,
    },
  });
  signal?.throwIfAborted();
  if (thrown.length > 0) throw thrown[0];
  return result;
}

function processesFor({ env, cwd }: ProxyOptions & ProgramOptions): Processes {
  const { processes } = runtime;
  const directory = cwd === undefined ? undefined : absolutePath(checkPath("cwd", cwd));
  return {
    ...processes,
    environment: () => (env ? definedIn(env) : processes.environment()),
    directory: () => directory ?? processes.directory(),
    start: (program) => processes.start({ ...program, directory: program.directory ?? directory }),
  };
}

function definedIn(env: NonNullable<ProxyOptions["env"]>): Environment {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
  );
}
