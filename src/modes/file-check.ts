import { describeDivergence } from "../match/describe-divergence.ts";
import { fillPlaceholders } from "../match/fill-placeholders.ts";
import type { IgnoreRule } from "../match/ignore-rule.ts";
import { OutputComparison } from "../match/output-comparison.ts";
import { looksBinary, NO_BYTES } from "../model/bytes.ts";
import { fileChangesOf, fileNamer, gitChangesOf, unequalGitChanges } from "../model/file-changes.ts";
import type { Divergence, FileDifference } from "../model/report.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { isEnvFile } from "../model/secret-variable.ts";
import { counted } from "../model/wording.ts";
import { type ChangeEvent, type GitChangeEvent, isCodeFile, isSqliteCompanion } from "../model/workspace.ts";
import { redactFile } from "../redact/file-content.ts";
import type { Redactor } from "../redact/redactor.ts";
import { redactorFor, type SecretRules, wasRedacted } from "./run-secrets.ts";

export interface FileSettings {
  readonly ignore?: readonly IgnoreRule[];
  /** A different file is only a note. */
  readonly ignoreOutput?: boolean;
}

export interface FileFindings {
  readonly divergences: readonly Divergence[];
  readonly notes: readonly string[];
}

/** What a replay did in its copy. */
export interface ReplayedFiles {
  readonly changes: readonly (ChangeEvent | GitChangeEvent)[];
  /** Code that it loaded as recorded, although it has been edited since. */
  readonly stale: readonly Place[];
  /** What a file holds that it didn't change. */
  untouched(tree: number, path: string): Promise<Uint8Array | undefined>;
}

type Place = Pick<ChangeEvent, "tree" | "path">;
type Version = Pick<ChangeEvent, "bytes" | "omitted"> & Partial<Pick<ChangeEvent, "mode">>;

const MOST_NOTED = 5;

/** Gives a file of today's as the recording would hold it. */
export function fileRedactionFor(
  runtime: Runtime,
  run: Run,
  caller: Parameters<typeof redactorFor>[2],
  rules: SecretRules,
): (bytes: Uint8Array, path: string) => Uint8Array {
  const redactor = redactorFor(runtime, run, caller, rules);
  return (bytes, path) => redactFile(redactor, bytes, isEnvFile(path));
}

/** Other text in a tracked file is a divergence. Logs, caches and databases differ by themselves, and get a note. */
export async function checkFiles(
  run: Run,
  replayed: ReplayedFiles,
  redactor: Redactor,
  settings: FileSettings,
): Promise<FileFindings> {
  const [known, nameOf] = [fileChangesOf(run)?.changes, fileNamer(run)];
  const stale = replayed.stale.map((place) =>
    describeDivergence({ kind: "file", path: nameOf(place), problem: "stale" }),
  );
  if (!known)
    return {
      divergences: stale,
      notes: ["what the recorded run changed in its workspace is unknown, so files weren't compared"],
    };

  const changedNow = byName(
    replayed.changes.filter((change) => change.kind === "change"),
    nameOf,
  );
  const changedThen = byName(
    run.events.filter((event) => event.kind === "change"),
    nameOf,
  );
  const plain = comparableFiles(run, redactor);
  const [found, minor]: [Divergence[], string[]] = [[], []];
  for (const name of [...new Set([...changedThen.keys(), ...changedNow.keys()])].sort()) {
    const [then, now] = [changedThen.get(name), changedNow.get(name)];
    const [{ tree, path, tracked } = { tree: 0, path: "", tracked: false }] = then ?? now ?? [];
    const left = then?.find(({ side }) => side === "after");
    const expected = then ? left && { ...left, bytes: left.bytes.read() } : now?.find(({ side }) => side === "before");
    const bytes = now ? undefined : await replayed.untouched(tree, path);
    const actual = now ? now.find(({ side }) => side === "after") : bytes && { bytes, mode: then?.[0]?.mode };
    const [one, other] = [expected, actual].map(
      (version) => version && { ...version, bytes: plain(version.bytes, name) },
    );
    const difference = fileDifference(one, other, settings);
    if (!difference) continue;
    const versions = [one?.bytes ?? NO_BYTES, other?.bytes ?? NO_BYTES];
    // A database's log or journal is empty for a moment as it is made, and would then pass for text.
    const isNewJournal = isSqliteCompanion(name) && versions.every(({ length }) => length === 0);
    const isText = !versions.some((content) => looksBinary(content)) && !isNewJournal;
    // New code is what a coding agent is for, though nobody has added it to git yet.
    if ((tracked || (then && isCodeFile(name))) && isText)
      found.push(describeDivergence({ kind: "file", path: name, ...difference }));
    else minor.push(name);
  }
  const gitNow = gitChangesOf(run, replayed.changes);
  for (const {
    name,
    versions: [then, now],
  } of unequalGitChanges(gitChangesOf(run, run.events), gitNow)) {
    const [one, other] = [then?.bytes.read(), now?.bytes].map((bytes) => ({ bytes: plain(bytes ?? NO_BYTES, name) }));
    const difference = fileDifference(one, other, settings);
    if (difference) found.push(describeDivergence({ kind: "file", path: name, ...difference }));
  }
  const more = minor.length > MOST_NOTED ? ", …" : "";
  const notes =
    minor.length > 0
      ? [
          `${counted(minor.length, "untracked or binary file")} ended up different: ${minor.slice(0, MOST_NOTED).join(", ")}${more}`,
        ]
      : [];
  if (!settings.ignoreOutput) return { divergences: [...stale, ...found], notes };
  return { divergences: stale, notes: [...found.map(({ message }) => message), ...notes] };
}

/** Makes a recorded file and one of today's comparable, whatever credentials they hold. */
export function comparableFiles(run: Run, redactor: Redactor): (bytes: Uint8Array, path: string) => Uint8Array {
  return (bytes, path) => (wasRedacted(run.start) ? redactFile(redactor, bytes, isEnvFile(path)) : bytes);
}

export function fileDifference(
  recorded: Version | undefined,
  actual: Version | undefined,
  { ignore = [] }: FileSettings,
): FileDifference | undefined {
  if (!recorded || !actual) return recorded === actual ? undefined : { problem: recorded ? "missing" : "extra" };
  if (recorded.omitted || actual.omitted) return undefined;
  const rules = ignore.flatMap((rule) => {
    const inOutput = rule.inFiles ?? rule.pattern;
    return inOutput ? [{ ...rule, inOutput }] : [];
  });
  const pieces = [{ size: recorded.bytes.length, read: () => recorded.bytes }];
  const comparison = new OutputComparison(pieces, { ignoreStyling: false, recordedIsPrefix: false, rules });
  comparison.add(fillPlaceholders(recorded.bytes, actual.bytes));
  const difference = comparison.difference();
  const narrowest = difference && comparison.narrowestRules("file");
  if (difference) return { problem: "text", ...difference, ...(narrowest && { narrowest }) };
  return recorded.mode === actual.mode ? undefined : { problem: "mode" };
}

function byName<Change extends Place>(
  changes: readonly Change[],
  nameOf: (place: Place) => string,
): Map<string, Change[]> {
  const groups = new Map<string, Change[]>();
  for (const change of changes) groups.set(nameOf(change), [...(groups.get(nameOf(change)) ?? []), change]);
  return groups;
}
