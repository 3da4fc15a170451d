import { fileNameOf } from "../../model/paths.ts";
import type { SeenProcess } from "../../model/processes.ts";
import type { BunExecutable } from "../bun-executable.ts";
import { forbidsPreload, PRELOAD_FILE } from "../wiring/javascript.ts";
import { describeLoss, type Interpreter, type Reading, type Surroundings } from "./interpreter.ts";

const SOURCE_FILE = /\.[cm]?[jt]sx?$/;
const INLINE_CODE = /^(?:-e|-p|-pe|--eval|--print)(?:=|$)/;
/** Options whose value is a file, but not the script. */
const NAMES_A_FILE = /^(?:-r|-c|--require|--import|--preload|--(?:experimental-)?loader|--env-file|--config)$/;

export const NODE: Interpreter = {
  language: "javascript",
  read(process, surroundings): Reading | undefined {
    const { script, options } = readArguments(process, surroundings);
    if (options.some((word) => /^(?:-v|-h|-c|--version|--help|--check|--run)(?:=|$)/.test(word))) return undefined;
    const lostVariable = lossOf("NODE_OPTIONS", process);
    const line = [...options, process.env.NODE_OPTIONS].join(" ");
    if (lostVariable && forbidsPreload(line)) {
      return { script, obstacle: "Node's permission model forbids it; add --allow-fs-read=*" };
    }
    // Without permission to write, the shim runs and can't say so.
    return { script, lostVariable, mayStaySilent: /--(?:experimental-)?permission/.test(line) };
  },
};

export const BUN: Interpreter = {
  language: "javascript",
  read(process, surroundings): Reading | undefined {
    const { script, options } = readArguments(process, surroundings);
    const [subcommand = ""] = options.filter((word) => !word.startsWith("-"));
    // Bun is also a package manager, a bundler and a runner of package scripts, and preloads nothing for those jobs.
    const runsFile = SOURCE_FILE.test(script ?? "") && ["", "run"].includes(subcommand);
    if (!runsFile && subcommand !== "test" && !options.some((word) => INLINE_CODE.test(word))) return undefined;
    return { script, lostVariable: lossOf("BUN_OPTIONS", process) };
  },
};

export const DENO: Interpreter = {
  language: "javascript",
  read(process, surroundings): Reading | undefined {
    const { script, options } = readArguments(process, surroundings);
    const [subcommand = script ? "run" : ""] = options.filter((word) => !word.startsWith("-"));
    if (!["run", "serve", "test", "bench", "eval"].includes(subcommand)) return undefined;
    if (subcommand === "serve")
      return { script, obstacle: "deno serve preloads nothing; call Deno.serve under deno run" };
    const allows = (letter: string, name: string): boolean =>
      options.some((word) =>
        new RegExp(`^-[a-zA-Z]*[AP${letter}]|^--allow-(?:all|${name})$|^--permission-set`).test(word),
      );
    if (subcommand !== "eval" && !(allows("R", "read") && allows("E", "env"))) {
      return { script, obstacle: "Deno needs --allow-read and --allow-env to load it" };
    }
    // Without permission to write, the shim runs and can't say so.
    return { script, lostVariable: lossOf("NODE_OPTIONS", process), mayStaySilent: true };
  },
};

export function compiledBun({ refusesPreload }: BunExecutable): Interpreter {
  return {
    language: "javascript",
    read(process): Reading | undefined {
      if (refusesPreload) return { obstacle: "it is a Bun executable that runs only the code compiled into it" };
      const lostVariable = lossOf("BUN_OPTIONS", process);
      if (lostVariable) return { lostVariable };
      // Nothing shows whether it heeds the variable, so it is judged only once it has had time to.
      const hadTime = process.hasEnded || process.busyMs >= 200;
      return hadTime ? { lostVariable: "it is a Bun executable that ignores BUN_OPTIONS" } : undefined;
    },
  };
}

function lossOf(name: string, { env }: SeenProcess): string | undefined {
  return env[name]?.includes(PRELOAD_FILE) ? undefined : describeLoss(name, env[name], " ");
}

/** The script is the first argument that names a file, and the runtime's own options come before it. */
function readArguments(
  { command }: SeenProcess,
  { isFile }: Surroundings,
): { script?: string; options: readonly string[] } {
  const words = command.slice(1);
  for (const [at, word] of words.entries()) {
    if (INLINE_CODE.test(word)) return { options: words.slice(0, at + 1) };
    if (word.startsWith("-") || NAMES_A_FILE.test(words[at - 1] ?? "") || !isFile(word)) continue;
    return { script: fileNameOf(word), options: words.slice(0, at) };
  }
  return { options: words };
}
