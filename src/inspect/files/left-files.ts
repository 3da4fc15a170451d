import { stringChanges } from "../../match/difference/json-changes.ts";
import { decodeLatin1, looksBinary, textOf } from "../../model/bytes.ts";
import { type Change, firstChanges } from "../../model/change.ts";
import type { Codecs } from "../../model/codecs.ts";
import { type Effect, effectsOf } from "../../model/effects.ts";
import { fileNamer } from "../../model/file-changes.ts";
import type { Call, Run } from "../../model/run.ts";
import { IN_GIT_FOLDER } from "../../model/workspace.ts";

/** Compares what a call of one run left in the workspace with what a call of another did. Git's own state doesn't count. */
export function leftFileChanges(one: Run, other: Run, codecs: Codecs): (a: Call, b: Call) => Change[] {
  const [ones, others] = [leftByCall(one), leftByCall(other)];
  function contentOf(effect: Effect | undefined): string {
    if (!effect?.after) return effect ? "(deleted)" : "(untouched)";
    const bytes = effect.after.bytes.read();
    if (looksBinary(bytes)) return `(binary ${codecs.sha256().update(bytes).digest().slice(0, 12)})`;
    // Read as UTF-8, all the bytes that aren't valid there would be one and the same character.
    return textOf(bytes) ?? `(not UTF-8) ${decodeLatin1(bytes)}`;
  }
  return (a, b) => {
    const [before, after] = [ones.get(a.seq), others.get(b.seq)];
    const names = new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])]);
    return firstChanges(
      [...names].flatMap((name) => [
        ...stringChanges({ path: `file ${name}` }, contentOf(before?.get(name)), contentOf(after?.get(name))),
      ]),
    );
  };
}

function leftByCall(run: Run): Map<number, Map<string, Effect>> {
  const [left, nameOf] = [new Map<number, Map<string, Effect>>(), fileNamer(run)];
  for (const effect of effectsOf(run)) {
    const name = nameOf(effect);
    if (!IN_GIT_FOLDER.test(name)) left.set(effect.seq, (left.get(effect.seq) ?? new Map()).set(name, effect));
  }
  return left;
}
