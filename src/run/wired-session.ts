import type { Environment, RunMembers } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Caller } from "../session/replay-session.ts";
import { listen, type Session, type SessionHost } from "../session/session.ts";
import type { SessionSettings } from "../session/settings.ts";
import { ownServers } from "./own-servers.ts";
import { type ShimWatch, watchShims } from "./shim-warnings.ts";
import { programCommand } from "./wiring/program-command.ts";
import { programEnvironment } from "./wiring/program-environment.ts";

/** A session that is listening, and what a process needs to be part of it. */
export interface WiredSession {
  /** The whole environment for a process whose calls belong to the session. */
  readonly env: Environment;
  /** The caller's command, changed where it would undo that environment. The file keeps the caller's own. */
  readonly command: readonly string[];
  /** With the session's credential in it. */
  readonly proxyUrl: string;
  /** Counts this process and its descendants as the run's, even those that drop its environment. */
  adopt(pid: number): void;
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
  settings: SessionSettings & Pick<SessionHost, "proxy">,
  task: (wired: WiredSession) => Promise<T>,
): Promise<T> {
  const { files, processes } = runtime;
  const { onWarning } = settings;
  const owners = processes.socketOwners();
  let pid: number | undefined;
  const members = (): RunMembers => ({ pid, marker: proxy.url });
  const proxy = await listen(runtime, session, {
    ...settings,
    isOwnServer: ownServers(owners, members),
    isOwnClient: owners && ((from, to) => owners.isOwnClient(from, to, members())),
  });
  const stopWatching = processes.whenOutOfDescriptors(() =>
    onWarning("out of file descriptors, so the program's connections may fail; raise ulimit -n"),
  );
  try {
    const folder = files.temporaryFolder();
    let shimWatch: ShimWatch | undefined;
    try {
      const { mode, proxied, servers } = session;
      const shims = settings.shims ? runtime.shims : undefined;
      const values = session.values?.open(files, folder, onWarning);
      const { trust } = servers;
      const context = { mode, proxied, inherited, command, directory, proxy, trust, files, folder, shims, values };
      const program = { env: await programEnvironment(context), command: programCommand(context) };
      if (shims) shimWatch = watchShims(runtime, folder.path, { ...program, directory });
      return await task({
        ...program,
        proxyUrl: proxy.url,
        adopt(started): void {
          pid = started;
          shimWatch?.adopt(started);
        },
        // The folder's name is this run's alone, and the variables that name our certificate hold it.
        killProcesses: () => processes.killMarked(`${folder.path}/`),
        reportShims(): void {
          for (const warning of shimWatch?.warnings() ?? []) onWarning(warning);
        },
      });
    } finally {
      shimWatch?.stop();
      session.values?.close();
      folder.remove();
    }
  } finally {
    stopWatching();
    await proxy.close();
  }
}
