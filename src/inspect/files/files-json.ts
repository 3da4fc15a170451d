import type { FileChange, FileVersion } from "../../model/file-changes.ts";
import { bytesJson } from "../body.ts";
import { omissionOf, statusOf, textHunks } from "./versions.ts";

/** A changed file as `show --json` prints it. */
export function changeJson(change: FileChange, withContent: boolean): Record<string, unknown> {
  const omitted = omissionOf(change);
  const hunks = omitted ? undefined : textHunks(change);
  const versionJson = (version: FileVersion | undefined): unknown => {
    if (!version) return null;
    const { mode, bytes } = version;
    if (version.omitted) return { mode };
    return { mode, size: bytes.size, ...(withContent && { content: bytesJson([bytes]) }) };
  };
  return {
    path: change.name,
    status: statusOf(change),
    tracked: change.tracked,
    ...(omitted && { omitted }),
    lines: hunks ? { added: hunks.added, removed: hunks.removed } : null,
    before: versionJson(change.before),
    after: versionJson(change.after),
  };
}
