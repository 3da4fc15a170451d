import { type Effect, effectsOf } from "../../model/effects.ts";
import { fileNamer } from "../../model/file-changes.ts";
import type { Run } from "../../model/run.ts";
import { counted } from "../../model/wording.ts";

/** An entry of the workspace that a call changed, as `show --json` gives it. */
export interface CallFile {
  /** As in the run's patch. */
  readonly path: string;
  readonly change: "added" | "changed" | "deleted";
  /** `object`: one of git's. `path` is then its git folder. */
  readonly type: "file" | "folder" | "link" | "object";
  readonly omitted?: "private" | "size";
  readonly uncertain?: boolean;
}

/** By each call's number. */
export function filesByCall(run: Run): Map<number, CallFile[]> {
  const [effects, files] = [effectsOf(run), new Map<number, CallFile[]>()];
  const nameOf = effects.length > 0 ? fileNamer(run) : (): string => "";
  for (const effect of effects) {
    const file = callFile(effect, nameOf(effect));
    if (!files.get(effect.seq)?.push(file)) files.set(effect.seq, [file]);
  }
  return files;
}

function callFile({ before, after, object, uncertain }: Effect, path: string): CallFile {
  const change = !before ? "added" : after ? "changed" : "deleted";
  return {
    path,
    change,
    type: object ? "object" : ((after ?? before)?.type ?? "file"),
    omitted: after?.omitted,
    uncertain,
  };
}

/** A line for each, and one for all of git's objects. */
export function describeCallFiles(files: readonly CallFile[]): string {
  const lines = files.flatMap(({ path, change, type, omitted, uncertain }) => {
    const remarks = [
      type === "link" && "a link",
      omitted && "not kept",
      uncertain && "or by a command that isn't kept",
    ];
    const said = remarks.filter(Boolean).join("; ");
    const name = JSON.stringify(type === "folder" ? `${path}/` : path).slice(1, -1);
    return type === "object" ? [] : [`${change.padEnd(7)}  ${name}${said && `  (${said})`}`];
  });
  const objects = files.length - lines.length;
  return [...lines, ...(objects > 0 ? [`added    ${counted(objects, "git object")}`] : [])].join("\n");
}
