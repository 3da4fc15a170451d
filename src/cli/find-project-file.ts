import type { Runtime } from "../model/runtime.ts";

const NAME = "codeinstances.json";

/** The nearest project file, from the working directory upward. */
export function findProjectFile({ files, processes }: Runtime): string | undefined {
  const steps = processes.directory().split(/[/\\]/);
  for (let depth = steps.length; depth > 0; depth--) {
    const path = `${steps.slice(0, depth).join("/")}/${NAME}`;
    if (files.kindOf(path) === "file") return path;
  }
  return undefined;
}
