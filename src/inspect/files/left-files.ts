import type { IHasher } from "hash-wasm";
import { stringChanges } from "../../match/difference/json-changes.ts";
import { decodeUtf8, looksBinary } from "../../model/bytes.ts";
import type { Change } from "../../model/change.ts";
import { firstChanges } from "../../model/change.ts";
import { type Effect, effectsOf } from "../../model/effects.ts";
import { fileNamer } from "../../model/file-changes.ts";
import type { Call, Run } from "../../model/run.ts";
import { IN_GIT_FOLDER } from "../../model/workspace.ts";

/** Compares what a call of one run left in the workspace with what a call of another did. Git's own state doesn't count. */
export function leftFileChanges(one: Run, other: Run, hasher: IHasher): (a: Call, b: Call) => Change[] {
  const [ones, others] = [leftByCall(one), leftByCall(other)];
  function textOf(effect: Effect | undefined): string {
    if (!effect?.after) return effect ? "(deleted)" : "(untouched)";
    const bytes = effect.after.bytes.read();
    return looksBinary(bytes) ? `(binary ${hasher.init().update(bytes).digest().slice(0, 12)})` : decodeUtf8(bytes);
  }
  return (a, b) => {
    const [before, after] = [ones.get(a.seq), others.get(b.seq)];
    const names = new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])]);
    return firstChanges(
      [...names].flatMap((name) => [
        ...stringChanges({ path: `file ${name}` }, textOf(before?.get(name)), textOf(after?.get(name))),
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
