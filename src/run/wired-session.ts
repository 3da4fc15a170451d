import { socketPathOf } from "../model/address.ts";
import { OptionError } from "../model/errors.ts";
import type { GateWiring } from "../model/gate.ts";
import type { Environment, Program, RunMembers } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Caller } from "../session/replay-session.ts";
import { listen, type Session } from "../session/session.ts";
import type { SessionSettings } from "../session/settings.ts";
import { ClientReports } from "./client-reports.ts";
import type { KeptCommands } from "./commands/kept-commands.ts";
import { startedCommands } from "./commands/started-commands.ts";
import { ownServers } from "./own-servers.ts";
import type { ProgramSettings } from "./settings.ts";
import { type ShimWatch, watchShims } from "./shim-warnings.ts";
import type { SourceFeed } from "./source-feed.ts";
import { programCommand } from "./wiring/program-command.ts";
import { programEnvironment } from "./wiring/program-environment.ts";

const UNSEEN_COMMANDS =
  "without the gate, a brief command that fits --tool can run unseen if what starts it has no shim";

/** A session that is listening, and what a process needs to be part of it. */
export interface WiredSession {
  /** The whole environment for a process whose calls belong to the session. */
  readonly env: Environment;
  /** The caller's command, changed where it would undo that environment. The file keeps the caller's own. */
  readonly command: readonly string[];
  /** With the session's credential in it. */
  readonly proxyUrl: string;
  /** For starting a program under the gate. Undefined unless that was asked for. */
  readonly gate: GateWiring | undefined;
  /** Counts this program and its descendants as the run's, even those that drop its environment. */
  adopt(program: Program): void;
  /** Resolves once the kept commands that the ended program started last have reached us. */
  awaitStarting(): Promise<void>;
  /** For a replay: passes a signal from outside on to the kept commands, if any of them had it when recorded. */
  signalCommands(name: string): void;
  /** Kills every process that still has the environment. */
  killProcesses(): void;
  /** Passes on what the shims reported. Call it once the run is over. */
  reportShims(): void;
}

/** Makes a session ready for processes, for as long as the task lasts. */
export async function withWiredSession<T>(
  runtime: Runtime,
  session: Session,
  { env: inherited, command, directory = runtime.processes.directory() }: Caller,
  settings: SessionSettings & Pick<ProgramSettings, "proxy" | "onSource" | "onFolder"> & { readonly gated?: boolean },
  task: (wired: WiredSession) => Promise<T>,
): Promise<T> {
  const { files, processes } = runtime;
  const { onWarning, onSource, gated = false } = settings;
  const recording = session.mode === "record";
  const leftToGate = gated && (session.wasGated ?? true);
  const owners = processes.socketOwners();
  let started: Program | undefined;
  const members = (): RunMembers => ({
    pid: started?.gate?.pid ?? started?.pid,
    marker: proxy.url,
    except: commands?.mark,
  });
  const commands = await keptCommands(runtime, session, directory, settings);
  const clients = new ClientReports(files, { env: inherited, command });
  const proxy = await listen(runtime, session, {
    ...settings,
    commands,
    isOwnServer: ownServers(owners, members),
    isOwnClient: owners && ((from, to) => owners.isOwnClient(from, to, members())),
    hasOpenPort: !leftToGate,
    clients,
    localSockets: owners && {
      unix: (endpoint) => owners.unix(socketPathOf(endpoint), members()),
      udp: (port) => owners.udp(port, members()),
    },
  });
  const stopWatching = processes.whenOutOfDescriptors(() =>
    onWarning("out of file descriptors, so the program's connections may fail; raise ulimit -n"),
  );
  try {
    const folder = files.temporaryFolder();
    let shimWatch: ShimWatch | undefined;
    let sources: SourceFeed | undefined;
    try {
      const { mode, proxied, servers } = session;
      const shims = settings.shims ? runtime.shims : undefined;
      clients.open(folder);
      const values = session.values?.open(files, folder, onWarning);
      await session.variables.open(runtime, folder, directory, command);
      settings.onFolder?.(folder);
      if (shims && onSource) sources = (await import("./source-feed.ts")).followSources(runtime, folder, onSource);
      const { trust } = servers;
      const ranFile = shims && session.commands.onRan && folder.write("started", "");
      const context = {
        mode,
        proxied,
        gated,
        leftToGate,
        inherited,
        command,
        directory,
        proxy,
        trust,
        files,
        folder,
        shims,
        values,
        scopes: session.scopes?.open(files, folder),
        sources: sources?.path,
        started: ranFile,
        commands,
      };
      const program = { env: await programEnvironment(context), command: programCommand(context) };
      if (shims)
        shimWatch = watchShims(runtime, folder.path, { ...program, directory, gated, keepsCommands: !!commands });
      commands?.watch(`${folder.path}/`, command);
      return await task({
        ...program,
        proxyUrl: proxy.url,
        gate: gated
          ? {
              recording,
              reportsCommands: !recording && !!commands,
              proxyPort: proxy.port,
              authorization: proxy.authorization,
              folder: folder.path,
            }
          : undefined,
        adopt(adopted): void {
          started = adopted;
          shimWatch?.adopt(adopted.pid);
          commands?.adopt(adopted);
          if (adopted.gate && recording) folder.handOver();
        },
        signalCommands: (name) => commands?.signal(name),
        awaitStarting: async () => commands?.awaitStarting(),
        // The folder's name is this run's alone, and the variables that name our certificate hold it.
        killProcesses: () => processes.killMarked(`${folder.path}/`),
        reportShims(): void {
          for (const warning of shimWatch?.warnings() ?? []) onWarning(warning);
          for (const warning of commands?.warnings(mode) ?? []) onWarning(warning);
          if (commands && !gated && !recording) onWarning(UNSEEN_COMMANDS);
          if (ranFile) session.commands.onRan?.(startedCommands(files, ranFile));
        },
      });
    } finally {
      shimWatch?.stop();
      commands?.stopWatching();
      sources?.close();
      clients.close();
      session.scopes?.close();
      session.variables.close();
      session.values?.close();
      // Processes that outlive a recording still need the files that their variables name. The gate sees to those.
      if (!(recording && started?.gate?.isOutlived)) folder.remove();
      started?.gate?.release();
    }
  } finally {
    stopWatching();
    await proxy.close();
  }
}

export async function keptCommands(
  runtime: Runtime,
  { commands }: Session,
  directory: string,
  { shims, onWarning }: SessionSettings,
): Promise<KeptCommands | undefined> {
  if (commands.tools.length === 0) {
    if (commands.runTools?.length) onWarning("--run-tool does nothing here, since the run was recorded without --tool");
    return undefined;
  }
  // Without them, a replay would run every kept command for real.
  if (!shims)
    throw new OptionError(
      "shims",
      "are needed",
      () => "only the shims can keep commands, so a run with --tool needs them",
    );
  return new (await import("./commands/kept-commands.ts")).KeptCommands(runtime, commands, directory, onWarning);
}
