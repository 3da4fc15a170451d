import type { TemporaryFolder } from "../../model/files.ts";
import type { SplitRun } from "../../model/kept-run.ts";
import type { Runtime } from "../../model/runtime.ts";
import { type SplitSettings, splitSession } from "../../session/scopes/split-session.ts";
import { type Launch, launch } from "../launch.ts";
import type { ProgramSettings } from "../settings.ts";
import { checkInSweeper, sweepClaims } from "./sweep-folder.ts";

export interface RecordSplitSettings extends SplitSettings, ProgramSettings {
  readonly command: readonly string[];
  readonly stdin: "inherit" | "none";
}

const SWEEP_MS = 5000;
const NO_SCOPES =
  "no request or job was seen, so nothing was kept; docs/servers.md lists the servers that --split knows";

/** Runs a server or a worker, and keeps each of its requests and jobs in a file of its own. */
export async function recordSplitRun(runtime: Runtime, settings: RecordSplitSettings): Promise<SplitRun> {
  const { command, stdin } = settings;
  const [env, directory] = [runtime.processes.environment(), runtime.processes.directory()];
  const session = await splitSession(runtime, env, settings);
  const startedAt = performance.now();
  const launched: Launch = {
    program: { command, env, stdin },
    onProgram: ({ terminals, gate }) => session.begin({ command, directory, terminals, gated: gate && true }),
    // Each request's share of the output comes from its shim.
    onStdio(): void {},
  };
  const { responder: splitter, folder } = session;
  let sweeping: ReturnType<typeof setInterval> | undefined;
  function onFolder({ path }: TemporaryFolder): void {
    const sweepCheckIns = checkInSweeper(runtime.files, path);
    sweeping = setInterval(() => {
      sweepClaims(runtime.files, path, (id) => splitter.isFollowed(id));
      sweepCheckIns();
    }, SWEEP_MS);
  }
  const finished = await launch(runtime, session, launched, { ...settings, onFolder }).finally(() => {
    clearInterval(sweeping);
    return splitter.finish();
  });
  if (splitter.counts.begun === 0) settings.onWarning(NO_SCOPES);
  return { ...splitter.counts, removed: folder.removed, duration: performance.now() - startedAt, ...finished };
}
