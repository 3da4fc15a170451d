import type { Codecs } from "../../model/codecs.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import { fileChangesOf } from "../../model/file-changes.ts";
import { isWithin } from "../../model/paths.ts";
import type { Line } from "../../model/printable.ts";
import type { Run } from "../../model/run.ts";
import { changeJson } from "./files-json.ts";
import { type PatchSettings, patchOf } from "./patch.ts";
import { readablePatch } from "./readable-patch.ts";
import { whyOmitted } from "./versions.ts";

/** The forms in which a run's changes to files are shown. Each is made as it is read, to keep memory low. */
export interface ShownFiles {
  /** What the names are relative to, and so where the patch applies. */
  readonly folder: string;
  readonly count: number;
  /** A sentence for each file that the patch lacks. */
  readonly omissions: readonly string[];
  patch(form: PatchSettings["form"]): AsyncIterable<Uint8Array>;
  lines(): Iterable<Line>;
  json(): Iterable<unknown>;
}

/** Throws if the run can't say what it changed, since an empty patch would claim that it changed nothing. */
export function shownFiles(run: Run, path: string, codecs: Codecs): ShownFiles {
  const { folder, changes } = fileChangesOf(run) ?? {};
  if (folder === undefined)
    throw new CodeInstancesError("usage", `${path} holds no files: it was recorded without a workspace`);
  if (!changes)
    throw new CodeInstancesError("usage", `what ${path} changed is unknown: its recorder stopped before it had looked`);
  const repositories = run.events.filter((event) => event.kind === "repository");
  const hash = repositories.findLast((repository) => isWithin(repository.path, folder))?.hash ?? "sha1";
  return {
    folder,
    count: changes.length,
    omissions: changes.flatMap((change) => {
      const why = whyOmitted(change);
      return why ? [`${change.name} changed, but isn't in the patch, since ${why}`] : [];
    }),
    patch: (form) => patchOf(changes, { codecs, hash, form }),
    lines: () => readablePatch(changes),
    *json(): Generator<unknown> {
      for (const change of changes) yield changeJson(change, true);
    },
  };
}
