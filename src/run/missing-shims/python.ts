import { fileNameOf } from "../../model/paths.ts";
import type { SeenProcess } from "../../model/processes.ts";
import { describeLoss, type Interpreter, type Reading, type Surroundings } from "./interpreter.ts";

export const PYTHON: Interpreter = { language: "python", read };

function read({ executable, command, env }: SeenProcess, { shims, isFile }: Surroundings): Reading | undefined {
  const { flags, module, file } = readArguments(command.slice(1));
  if (/[Vh?]/.test(flags)) return undefined;
  const script = module?.match(/^[\w.]+$/) ? `-m ${module}` : file && isFile(file) ? fileNameOf(file) : undefined;
  const skipping = /[IES]/.exec(flags)?.[0];
  if (skipping) return { script, obstacle: `it was started with -${skipping}, which skips the shim` };
  if (/^[a-z]+(?:2|3\.[0-8](?!\d))/.test(fileNameOf(executable))) {
    return { script, obstacle: "the shim needs Python 3.9 or later" };
  }
  const [before = "", after] = env.PYTHONPATH?.split(`${shims}/python`) ?? [];
  if (after === undefined) return { script, lostVariable: describeLoss("PYTHONPATH", env.PYTHONPATH, ":") };
  const folders = before.split(":").slice(0, -1);
  const isHidden = folders.some((folder) =>
    ["sitecustomize.py", "sitecustomize/__init__.py"].some((name) => isFile(`${folder || "."}/${name}`)),
  );
  return {
    script,
    lostVariable: isHidden
      ? 'another sitecustomize comes before ours in PYTHONPATH; put "$PYTHONPATH" first'
      : undefined,
  };
}

/** Python's own one-letter options, and what it is to run. The rest belongs to the script. */
function readArguments(words: readonly string[]): {
  flags: string;
  module?: string | undefined;
  file?: string | undefined;
} {
  let flags = "";
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    if (word === "--") return { flags, file: words[at + 1] };
    if (word === "-" || !word.startsWith("-")) return { flags, file: word };
    if (word === "--check-hash-based-pycs") at++;
    else if (word.startsWith("--")) flags += /^--(?:version|help)/.test(word) ? "V" : "";
    else {
      // Letters may be joined, and the last of them may take the rest of the word or the next one as its value.
      const [, letters, last, joined] = /^-([^cmWX]*)(.?)(.*)$/s.exec(word) ?? [];
      flags += letters;
      const value = last && (joined || words[++at]);
      if (last === "c") return { flags };
      if (last === "m") return { flags, module: value };
    }
  }
  return { flags };
}
