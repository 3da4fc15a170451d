import type { Processes } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import { requirePermissions, TO_START_PROGRAMS } from "../runtime/deno-permissions.ts";
import { runtime } from "../runtime/runtime.ts";
import { type Given, type Resolved, resolveOptions } from "./options/option.ts";
import type { PROXYING, SharedOptions, STARTING } from "./options/shared.ts";
import type { TerminalHandover } from "./terminal-handover.ts";

/** The options that every job with a proxy has. */
export type ProxyTable = SharedOptions<(typeof PROXYING)[number]>;

type Surroundings = Resolved<ProxyTable> & Partial<Resolved<SharedOptions<(typeof STARTING)[number]>>>;

/** A job's resolved options, with what follows from them for starting a program. */
export type JobSettings<Table extends ProxyTable> = Resolved<Table> &
  TerminalHandover & { readonly staysHere: boolean };

/**
 * Runs a job that opens a proxy. Its runtime has the caller's `env` and `cwd` as its own. A callback that throws can't
 * break the run: its error comes once the job is over.
 */
export async function runWith<Table extends ProxyTable, Result>(
  table: Table,
  given: Given<Table>,
  job: (runtime: Runtime, settings: JobSettings<Table>) => Promise<Result>,
): Promise<Result> {
  const thrown: unknown[] = [];
  const options = withSafeCallbacks(resolveOptions(table, given), (error) => {
    if (thrown.length === 0) thrown.push(error);
  });
  const surroundings: Surroundings = options;
  const { signal, terminal, cwd } = surroundings;
  requirePermissions("recording or replaying", TO_START_PROGRAMS);
  signal?.throwIfAborted();
  const result = await job(
    { ...runtime, processes: processesFor(surroundings) },
    { ...options, echo: "nowhere", stop: signal, ...terminal, staysHere: cwd !== undefined },
  );
  signal?.throwIfAborted();
  if (thrown.length > 0) throw thrown[0];
  return result;
}

function withSafeCallbacks<Options extends object>(options: Options, onThrow: (error: unknown) => void): Options {
  const safe =
    (callback: CallableFunction) =>
    (...args: unknown[]): void => {
      try {
        const returned: unknown = callback(...args);
        if (returned instanceof Promise) returned.catch(onThrow);
      } catch (error) {
        onThrow(error);
      }
    };
  const callbacks = Object.entries(options).filter(([name, value]) => /^on[A-Z]/.test(name) && value);
  return { ...options, ...Object.fromEntries(callbacks.map(([name, callback]) => [name, safe(callback)])) };
}

function processesFor({ env, cwd, signal }: Surroundings): Processes {
  const { processes } = runtime;
  return {
    ...processes,
    environment: () => env ?? processes.environment(),
    directory: () => cwd ?? processes.directory(),
    async start(program) {
      signal?.throwIfAborted();
      return processes.start({ ...program, directory: program.directory ?? cwd });
    },
  };
}
