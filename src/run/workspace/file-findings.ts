import type { Run } from "../../model/run.ts";
import { checkFiles, type FileFindings, type FileSettings } from "../../modes/file-check.ts";
import type { ReplaySession } from "../../session/replay-session.ts";
import { findChanges } from "../../workspace/find-changes.ts";
import type { WorkspaceCopy } from "./workspace-copy.ts";

/** Compares what a replay left in its copy with what the recorded run left. `loaded` are the program's source files. */
export async function fileFindings(
  run: Run,
  { tools, baselines, sourceAt }: WorkspaceCopy,
  loaded: readonly string[],
  redactor: ReplaySession["redactor"],
  settings: FileSettings,
): Promise<FileFindings> {
  const keepsKeys = run.start.keptSecrets ?? false;
  const changes = (await Promise.all(baselines.map((baseline) => findChanges(tools, baseline, keepsKeys)))).flat();
  const stale = loaded.flatMap((path) => sourceAt(path) ?? []).filter(({ hidesEdit }) => hidesEdit);
  async function untouched(number: number, path: string): Promise<Uint8Array | undefined> {
    const file = baselines.find(({ tree }) => tree === number)?.files.get(path);
    return file?.status && file.status.type !== "folder" ? file.read() : undefined;
  }
  return checkFiles(run, { changes, stale, untouched }, redactor, settings);
}
