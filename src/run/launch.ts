import type { Endpoint } from "../model/address.ts";
import { messageOf } from "../model/errors.ts";
import type { Ending } from "../model/events.ts";
import type { Responder } from "../model/exchange.ts";
import type { HostPattern } from "../model/host-pattern.ts";
import type { Program, ProgramControl, ProgramOptions, RunMembers } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import { deferred, within } from "../model/waiting.ts";
import type { Progress } from "../model/watch.ts";
import { startProxy } from "../proxy/proxy.ts";
import type { Upstream } from "../proxy/upstream.ts";
import { ownServers } from "./own-servers.ts";
import { shimWarnings } from "./shim-warnings.ts";
import type { Trust } from "./trust.ts";
import type { ValueSession } from "./values/value-session.ts";
import { programEnvironment } from "./wiring/program-environment.ts";
import type { Mode } from "./wiring/wiring.ts";

/** What recording and replaying have in common. */
export interface RunOptions {
  /** Milliseconds until the program is ended. */
  readonly timeout?: number;
  /** False leaves the program's own code alone, so only proxy variables reach it. */
  readonly shims?: boolean;
  /** False leaves the clock and random values alone. So does `shims: false`. */
  readonly values?: boolean;
  /** Ends the program and its descendants, as `timeout` does. */
  readonly stop?: AbortSignal;
  /** Once the program has ended, kill what it left running, so that the next run finds its ports free. */
  readonly killLeftovers?: boolean;
  /** There is no program: someone else sends the traffic, and nothing is seen of their output or ending. */
  readonly trafficOnly?: boolean;
  readonly echo?: ProgramOptions["echo"];
  /** Given the program's output as it is, credentials and all. */
  onOutput?(stream: "stdout" | "stderr", bytes: Uint8Array): void;
  /** Called as each call ends. */
  onProgress?(progress: Progress): void;
  onStart?(control: ProgramControl): void;
  onWarning?(message: string): void;
}

export interface Launch extends RunOptions {
  readonly mode: Mode;
  readonly program: Omit<ProgramOptions, "echo">;
  /** How many calls are expected. */
  readonly calls?: number;
  /** False for an endpoint that is known not to be a server of the run's own, which takes milliseconds to ask. */
  mayBeOwn?(endpoint: Endpoint): boolean;
  readonly proxied: boolean;
  readonly valueSession: ValueSession | undefined;
  readonly responder: Responder;
  readonly upstream: Upstream;
  readonly trust: Trust;
  /** No real server can be reached. */
  readonly offline?: boolean;
  /** The hosts that the user wants left alone. */
  readonly untouched: HostPattern;
  /** Called before anything that the program does is reported. */
  onProgram(program: Program): void;
  onSignal?(name: string): void;
}

export interface Finished {
  readonly ending: Ending;
  readonly timedOut: boolean;
}

/** How long a program has to tidy up after `timeout`, before it is killed. */
export const TERMINATION_GRACE_MS = 5000;

export function wantsValues({ shims = true, values = true }: RunOptions): boolean {
  return shims && values;
}

/** Runs a program behind a proxy, to its end. */
export async function launch(runtime: Runtime, options: Launch): Promise<Finished> {
  const { codecs, files, network, processes } = runtime;
  const { mode, proxied, responder, upstream, trust, untouched, mayBeOwn = () => true, echo = "nowhere" } = options;
  const onError = (error: unknown): void => options.onWarning?.(`a connection was dropped: ${messageOf(error)}`);
  const owners = processes.socketOwners();
  let pid = 0;
  const members = (): RunMembers => ({ pid, marker: proxy.url });
  const isOwnServer = ownServers(owners, members);
  const proxy = await startProxy({
    network,
    codecs,
    responder: reportingProgress(responder, options),
    upstream,
    exemption: (endpoint) =>
      mayBeOwn(endpoint) && isOwnServer(endpoint) ? "own" : untouched(endpoint) ? "passthrough" : undefined,
    isOwnClient: owners && ((from, to) => owners.isOwnClient(from, to, members())),
    authorityCache: options.offline ? runtime.cache : undefined,
    onError,
  });
  const stopWatching = processes.whenOutOfDescriptors(() =>
    options.onWarning?.("out of file descriptors, so the program's connections may fail; raise ulimit -n"),
  );
  try {
    const folder = files.temporaryFolder();
    try {
      const { command, env: inherited } = options.program;
      const shims = options.shims === false ? undefined : runtime.shims;
      const values = options.valueSession?.open(files, folder, options.onWarning);
      const env = await programEnvironment({
        mode,
        proxied,
        inherited,
        command,
        proxy,
        trust,
        files,
        folder,
        shims,
        values,
      });
      const onStdio: ProgramOptions["onStdio"] = (stream, bytes) => {
        options.program.onStdio(stream, bytes);
        if (stream !== "stdin") options.onOutput?.(stream, bytes.slice());
      };
      const program = await processes.start({ ...options.program, env, echo, onStdio });
      pid = program.pid;
      const finished = await supervise(program, options);
      // The folder's name is this run's alone, and the variables that name our certificate hold it.
      if (options.killLeftovers) processes.killMarked(`${folder.path}/`);
      if (shims) for (const warning of shimWarnings(files, folder.path, command)) options.onWarning?.(warning);
      return finished;
    } finally {
      options.valueSession?.close();
      folder.remove();
    }
  } finally {
    stopWatching();
    await proxy.close();
  }
}

function reportingProgress(responder: Responder, { onProgress, calls: total }: Launch): Responder {
  let done = 0;
  return {
    connect: (attempt) => responder.connect(attempt),
    lookup: (host, resolve) => responder.lookup(host, resolve),
    bypass: (endpoint, reason) => responder.bypass(endpoint, reason),
    async respond(exchange): Promise<void> {
      await responder.respond(exchange);
      onProgress?.({ phase: "running", done: ++done, total });
    },
  };
}

async function supervise(program: Program, options: Launch): Promise<Finished> {
  const { timeout, stop, onProgram, onStart, onSignal } = options;
  onProgram(program);
  onStart?.({
    signal(name, deliver = true): void {
      onSignal?.(name);
      if (deliver) program.signal(name);
    },
  });
  const over = endedOrStopped(program, stop);
  const timedOut = timeout !== undefined && !(await within(timeout, over));
  if (timedOut || (await over) === "stopped") {
    onSignal?.("SIGTERM");
    program.signalTree("SIGTERM");
    if (!(await within(TERMINATION_GRACE_MS, program.ended))) onSignal?.("SIGKILL");
    program.signalTree("SIGKILL");
  }
  return { ending: await program.ended, timedOut };
}

async function endedOrStopped(program: Program, stop: AbortSignal | undefined): Promise<Ending | "stopped"> {
  const stopped = deferred<"stopped">();
  const onStop = (): void => stopped.resolve("stopped");
  if (stop?.aborted) onStop();
  stop?.addEventListener("abort", onStop);
  const first = await Promise.race([program.ended, stopped.promise]);
  stop?.removeEventListener("abort", onStop);
  return first;
}
