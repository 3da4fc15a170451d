import { equalBytes, looksBinary, NO_BYTES } from "../model/bytes.ts";
import { type Effect, type EffectTarget, effectsOf } from "../model/effects.ts";
import { fileNamer } from "../model/file-changes.ts";
import type { DivergenceFacts, FileDifference } from "../model/report.ts";
import type { Call, Run } from "../model/run.ts";
import { type EntryVersion, gitModeOf, IN_GIT_FOLDER, isCodeFile } from "../model/workspace.ts";
import type { Redactor } from "../redact/redactor.ts";
import { comparableFiles, type FileSettings, fileDifference } from "./file-check.ts";

const MOST_NOTED = 5;

/**
 * Makes again what recorded calls changed in the workspace. Writing over a file would hide what today's program has
 * put in it, so each file is first compared with the one that the recorded call found.
 */
export class EffectPlayer {
  readonly #onDivergence: (facts: DivergenceFacts) => void;
  readonly #target: EffectTarget;
  readonly #settings: FileSettings;
  readonly #nameOf: (effect: Effect) => string;
  readonly #comparable: (bytes: Uint8Array, path: string) => Uint8Array;
  readonly #recorded = new Map<number, Effect[]>();
  /** Those of the calls that have begun, earliest first. */
  #due: Effect[] = [];
  readonly #problems: string[] = [];
  readonly #noted = { differed: new Set<string>(), uncertain: new Set<string>(), omitted: new Set<string>() };

  constructor(
    run: Run,
    target: EffectTarget,
    redactor: Redactor,
    settings: FileSettings,
    onDivergence: (facts: DivergenceFacts) => void,
  ) {
    this.#onDivergence = onDivergence;
    this.#target = target;
    this.#settings = settings;
    this.#nameOf = fileNamer(run);
    this.#comparable = comparableFiles(run, redactor);
    for (const effect of effectsOf(run))
      if (!this.#recorded.get(effect.seq)?.push(effect)) this.#recorded.set(effect.seq, [effect]);
  }

  begin({ seq }: Call): void {
    const own = this.#recorded.get(seq);
    this.#recorded.delete(seq);
    if (own) this.#due = [...this.#due, ...own].sort((one, other) => one.time - other.time);
  }

  /** Makes the changes that the calls which have begun had made by this time of the recording. */
  reach(time: number): void {
    if (this.#due.length > 0) this.#apply((effect) => effect.time <= time);
  }

  /** Makes the rest of a call's changes. With no call, those of every call that has begun. */
  end(call?: Call): void {
    if (this.#due.length > 0) this.#apply(({ seq }) => !call || seq === call.seq);
  }

  /** Sentences that say how a match may prove less than it seems to. */
  cautions(): string[] {
    const { differed, uncertain, omitted } = this.#noted;
    const sentences: [Set<string>, string][] = [
      [differed, "kept commands changed these files, which they had found different when recorded"],
      [uncertain, "these files were changed as a kept command's work, though a command that isn't kept ran beside it"],
      [omitted, "kept commands wrote what wasn't kept, so these are empty, all zeros or as they were"],
    ];
    const listed = (names: Set<string>): string =>
      [...names].slice(0, MOST_NOTED).join(", ") + (names.size > MOST_NOTED ? ", …" : "");
    return [
      ...this.#problems.slice(0, MOST_NOTED),
      ...sentences.flatMap(([names, sentence]) => (names.size > 0 ? [`${sentence}: ${listed(names)}`] : [])),
    ];
  }

  #apply(isDue: (effect: Effect) => boolean): void {
    const effects = this.#due.filter(isDue);
    this.#due = this.#due.filter((effect) => !isDue(effect));
    // One look after another, because each is compared with what the one before it left.
    for (let from = 0, to = 1; from < effects.length; to++) {
      if (effects[to]?.time === effects[from]?.time && effects[to]?.seq === effects[from]?.seq) continue;
      this.#problems.push(...this.#target.apply(effects.slice(from, to).filter((effect) => this.#isToBeMade(effect))));
      from = to;
    }
  }

  #isToBeMade(effect: Effect): boolean {
    if (effect.object) return true;
    const name = this.#nameOf(effect);
    const [before, after] = [effect.before, effect.after].map(
      (side) => side && { ...side, bytes: this.#comparable(side.bytes.read(), name) },
    );
    let found: EntryVersion | undefined;
    try {
      found = this.#target.read(effect);
    } catch {
      // Making the change meets the same obstacle, and reports it.
      return true;
    }
    const now = found && { ...found, bytes: this.#comparable(found.bytes, name) };
    const isDone = after
      ? now?.type === after.type && now.mode === after.mode && !after.omitted && equalBytes(now.bytes, after.bytes)
      : !now;
    if (isDone && (effect.uncertain || before?.type === "folder" || after?.type === "folder")) return false;
    const difference = this.#difference(before, now);
    // The other command has run for real, and what it left is today's.
    if (effect.uncertain && (difference || (before?.omitted && after?.type === "file"))) return false;
    const isInGit = IN_GIT_FOLDER.test(name) || name.startsWith("/");
    if (difference && !isInGit) this.#report(effect, name, difference, [before, now]);
    if (effect.uncertain && after?.type !== "folder") this.#noted.uncertain.add(name);
    if (after?.omitted && !/cache/i.test(name)) this.#noted.omitted.add(name);
    return true;
  }

  #difference(before: EntryVersion | undefined, now: EntryVersion | undefined): FileDifference | undefined {
    // Only files are compared at a replay's end, too.
    const [recorded, actual] = [before, now].map((version) => {
      if (!version || version.type === "folder") return undefined;
      return { ...version, mode: gitModeOf(version) };
    });
    return fileDifference(recorded, actual, this.#settings);
  }

  #report(effect: Effect, path: string, difference: FileDifference, versions: (EntryVersion | undefined)[]): void {
    const isText = versions.every((version) => !looksBinary(version?.bytes ?? NO_BYTES));
    const counts = isText && !this.#settings.ignoreOutput && (this.#target.isTracked(effect) || isCodeFile(path));
    if (counts) this.#onDivergence({ kind: "file", path, ...difference, foundBy: effect.seq });
    else this.#noted.differed.add(path);
  }
}
