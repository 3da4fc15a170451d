import type { Environment, RunMembers } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Caller } from "../session/replay-session.ts";
import { listen, type Session, type SessionHost } from "../session/session.ts";
import type { SessionSettings } from "../session/settings.ts";
import { ownServers } from "./own-servers.ts";
import { shimWarnings } from "./shim-warnings.ts";
import { programEnvironment } from "./wiring/program-environment.ts";

/** A session that is listening, and what a process needs to be part of it. */
export interface WiredSession {
  /** The whole environment for a process whose calls belong to the session. */
  readonly env: Environment;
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
  { env: inherited, command }: Caller,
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
    try {
      const { mode, proxied, servers } = session;
      const shims = settings.shims ? runtime.shims : undefined;
      const values = session.values?.open(files, folder, onWarning);
      const context = { mode, proxied, inherited, command, proxy, trust: servers.trust, files, folder, shims, values };
      return await task({
        env: await programEnvironment(context),
        proxyUrl: proxy.url,
        adopt(started): void {
          pid = started;
        },
        // The folder's name is this run's alone, and the variables that name our certificate hold it.
        killProcesses: () => processes.killMarked(`${folder.path}/`),
        reportShims(): void {
          if (shims) for (const warning of shimWarnings(files, folder.path, command)) onWarning(warning);
        },
      });
    } finally {
      session.values?.close();
      folder.remove();
    }
  } finally {
    stopWatching();
    await proxy.close();
  }
}
