import { equalBytes, looksBinary, NO_BYTES } from "../model/bytes.ts";
import type { Effect, EffectTarget } from "../model/effects.ts";
import { fileNamer } from "../model/file-changes.ts";
import type { DivergenceFacts, FileDifference } from "../model/report.ts";
import type { Run } from "../model/run.ts";
import { someOf } from "../model/wording.ts";
import { type EntryVersion, gitModeOf, isCodeFile } from "../model/workspace.ts";
import type { Redactor } from "../redact/redactor.ts";
import { comparableFiles, type FileSettings, fileDifference } from "./file-check.ts";

const MOST_PROBLEMS = 5;
const CAUTIONS = {
  differed: "kept commands changed these files, which were different when recorded",
  uncertain: "these files were changed as a kept command's work, though a command that isn't kept ran beside it",
  omitted: "kept commands wrote what wasn't kept, so these are empty, all zeros or as they were",
};

/** How the copy stands to one recorded change. */
interface Finding {
  readonly effect: Effect;
  readonly name: string;
  /** The entry is already as the call left it. */
  readonly isDone: boolean;
  /** From the file that the call found. */
  readonly difference: FileDifference | undefined;
  readonly isText: boolean;
}

export interface EffectSettings extends FileSettings {
  onDivergence(facts: DivergenceFacts): void;
}

/**
 * Makes a recorded call's changes in the copy. Writing over a file would hide what today's program has put in it, so each
 * file is first compared with the one that the recorded call found.
 */
export class EffectMaker {
  readonly #target: EffectTarget;
  readonly #settings: EffectSettings;
  readonly #nameOf: (effect: Effect) => string;
  readonly #comparable: (bytes: Uint8Array, path: string) => Uint8Array;
  readonly #problems: string[] = [];
  readonly #noted = new Map<string, Set<string>>();

  constructor(run: Run, target: EffectTarget, redactor: Redactor, settings: EffectSettings) {
    this.#target = target;
    this.#settings = settings;
    this.#nameOf = fileNamer(run);
    this.#comparable = comparableFiles(run, redactor);
  }

  /** Whether the entry is as the recorded call found it. */
  isAsFound(effect: Effect): boolean {
    return this.#find(effect).difference === undefined;
  }

  /** Changes that were made at one time. */
  make(effects: readonly Effect[]): void {
    const findings = effects.map((effect) => this.#find(effect));
    // Git's files only make sense together. If another command has changed one, it has changed the others too.
    const hasGitMoved = findings.some(({ effect, difference }) => difference && this.#target.isInGit(effect));
    const wanted = findings.filter(({ effect, isDone, difference }) => {
      if (effect.object) return true;
      if (!effect.uncertain) return !isDone || difference !== undefined;
      // The command that isn't kept has run for real, and what it left is today's.
      return !isDone && !difference && !(hasGitMoved && this.#target.isInGit(effect));
    });
    for (const finding of wanted) if (!finding.effect.object) this.#report(finding);
    this.#problems.push(...this.#target.apply(wanted.map(({ effect }) => effect)));
  }

  /** Sentences that say how a match may prove less than it seems to. */
  cautions(): string[] {
    const noted = [...this.#noted].map(([sentence, names]) => `${sentence}: ${someOf([...names])}`);
    return [...this.#problems.slice(0, MOST_PROBLEMS), ...noted];
  }

  #find(effect: Effect): Finding {
    const name = this.#nameOf(effect);
    const unknown = { effect, name, isDone: false, difference: undefined, isText: false };
    if (effect.object) return unknown;
    let found: EntryVersion | undefined;
    try {
      found = this.#target.read(effect);
    } catch {
      // Making the change meets the same obstacle, and reports it.
      return unknown;
    }
    const recorded = [effect.before, effect.after].map((side) => side && { ...side, bytes: side.bytes.read() });
    const [before, after, now] = [...recorded, found].map(
      (one) => one && { ...one, bytes: this.#comparable(this.#target.meaningOf(effect, one.bytes), name) },
    );
    const isSame = now?.type === after?.type && now?.mode === after?.mode && !after?.omitted;
    // As at the end of a replay, folders aren't compared.
    const [then, today] = [before, now].map((one) =>
      one && one.type !== "folder" ? { ...one, mode: gitModeOf(one) } : undefined,
    );
    return {
      effect,
      name,
      isDone: isSame && equalBytes(now?.bytes ?? NO_BYTES, after?.bytes ?? NO_BYTES),
      difference: fileDifference(then, today, this.#settings),
      isText: [before, now].every((one) => !looksBinary(one?.bytes ?? NO_BYTES)),
    };
  }

  #report({ effect, name, difference, isText }: Finding): void {
    const note = (sentence: string): unknown =>
      this.#noted.set(sentence, (this.#noted.get(sentence) ?? new Set()).add(name));
    if (effect.uncertain && effect.after?.type !== "folder") note(CAUTIONS.uncertain);
    if (effect.after?.omitted && !/cache/i.test(name)) note(CAUTIONS.omitted);
    if (!difference || this.#target.isInGit(effect)) return;
    if (isText && !this.#settings.ignoreOutput && (this.#target.isTracked(effect) || isCodeFile(name)))
      this.#settings.onDivergence({ kind: "file", path: name, ...difference, foundBy: effect.seq });
    else note(CAUTIONS.differed);
  }
}
