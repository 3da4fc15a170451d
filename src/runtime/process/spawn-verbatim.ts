import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";

declare const Deno: { execPath(): string };

/**
 * Starts a command exactly as it is given. Deno takes any word that is its own path for a start of Node, and puts
 * `run -A …` after it. So it is kept from knowing that path meanwhile.
 */
export function spawnVerbatim(file: string, words: readonly string[], options: SpawnOptions): ChildProcess {
  if (!process.versions.deno) return spawn(file, words, options);
  const { execPath } = Deno;
  Deno.execPath = (): string => "\0";
  try {
    return spawn(file, words, options);
  } finally {
    Deno.execPath = execPath;
  }
}
