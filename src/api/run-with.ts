import type { Environment, Processes } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Watch } from "../model/watch.ts";
import type { RunOptions } from "../run/launch.ts";
import type { RerunOptions } from "../run/rerun.ts";
import { requirePermissions, TO_START_PROGRAMS } from "../runtime/deno-permissions.ts";
import { absolutePath } from "../runtime/path-of.ts";
import { runtime } from "../runtime/runtime.ts";
import type { LiveOptions } from "../session/server-access.ts";
import { checkOptions, checkPath, inLibraryTerms, type Rules } from "./check.ts";
import type { ProgramOptions, ProxyOptions } from "./options.ts";

export interface Setting {
  /** With the caller's environment and working directory as its own. */
  readonly runtime: Runtime;
  readonly watch: Watch;
  readonly core: RunOptions & Pick<RerunOptions, "staysHere"> & Required<Pick<LiveOptions, "upstreamCa">>;
}

/** Runs a task that starts a program. A callback that throws can't break the run: its error comes once that is over. */
export async function runWith<Options extends ProxyOptions & ProgramOptions, T>(
  options: Options,
  rules: Rules<Options>,
  task: (setting: Setting) => Promise<T>,
): Promise<T> {
  checkOptions(options, rules);
  requirePermissions("recording or replaying", TO_START_PROGRAMS);
  const { signal, terminal, upstreamCa = [] } = options;
  signal?.throwIfAborted();
  const thrown: unknown[] = [];
  const keep = (error: unknown): void => {
    if (thrown.length === 0) thrown.push(error);
  };
  const guarded =
    <Args extends unknown[]>(callback: ((...args: Args) => unknown) | undefined) =>
    (...args: Args): void => {
      try {
        const returned = callback?.(...args);
        if (returned instanceof Promise) returned.catch(keep);
      } catch (error) {
        keep(error);
      }
    };
  const onProgress = guarded(options.onProgress);
  const result = await task({
    runtime: { ...runtime, processes: processesFor(options) },
    watch: { signal, onProgress },
    core: {
      upstreamCa: upstreamCa.map((path) => checkPath("each of upstreamCa", path)),
      stop: signal,
      staysHere: options.cwd !== undefined,
      echo: terminal?.echo ?? "nowhere",
      onStart: terminal?.onStart,
      onWarning: guarded(options.onWarning),
      onOutput: guarded(options.onOutput),
      onProgress,
    },
  }).catch((error: unknown) => Promise.reject(terminal ? error : inLibraryTerms(error)));
  signal?.throwIfAborted();
  if (thrown.length > 0) throw thrown[0];
  return result;
}

function processesFor({ env, cwd, signal }: ProxyOptions & ProgramOptions): Processes {
  const { processes } = runtime;
  const directory = cwd === undefined ? undefined : absolutePath(checkPath("cwd", cwd));
  return {
    ...processes,
    environment: () => (env ? definedIn(env) : processes.environment()),
    directory: () => directory ?? processes.directory(),
    async start(program) {
      signal?.throwIfAborted();
      return processes.start({ ...program, directory: program.directory ?? directory });
    },
  };
}

function definedIn(env: NonNullable<ProxyOptions["env"]>): Environment {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
  );
}
