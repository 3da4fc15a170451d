import type { SeenProcess } from "../../model/processes.ts";

/** What the run gave its program, to compare a process with. */
export interface Surroundings {
  /** The folder that holds the shims' source. */
  readonly shims: string;
  /** Whether a path, which may be relative to the process's folder, names a file. */
  isFile(path: string): boolean;
}

/** What a process's command line and environment say about its shim. */
export interface Reading {
  /** The script or module that it runs. Never another argument, since that could be a credential. */
  readonly script?: string | undefined;
  /** Why the shim can't have loaded, whatever the environment held. */
  readonly obstacle?: string | undefined;
  /** What became of the variable that loads the shim, if it no longer does. */
  readonly lostVariable?: string | undefined;
  /** A missing check-in would mean nothing here, so there is none to warn of unless a cause is known. */
  readonly mayStaySilent?: boolean;
}

/** A kind of program that a shim can be loaded into. */
export interface Interpreter {
  readonly language: "python" | "javascript";
  /** Undefined if the process runs no code of the user's, as with `--version`. */
  read(process: SeenProcess, surroundings: Surroundings): Reading | undefined;
}

/** Words for a variable that no longer holds our part. */
export function describeLoss(name: string, value: string | undefined, separator: string): string {
  if (value === undefined) return `${name} was unset`;
  return `${name} was overwritten; add to it instead, as in ${name}="$${name}${separator}…"`;
}
