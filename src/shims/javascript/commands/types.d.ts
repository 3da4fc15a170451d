import type { Variables } from "../types.d.ts";

/** A process that the program is about to start. */
export interface Command {
  /** As the caller named it. */
  readonly program: string;
  /** They begin with the name that the program sees for itself. */
  readonly args: readonly string[];
  readonly env: Variables;
  readonly cwd: string | undefined;
  /** Where the runtime looks for a program if `env` has no `PATH`. */
  readonly defaultPath: string;
  readonly inheritsInput: boolean;
  readonly descriptors: readonly number[];
}

/** Why a process is kept, as "Keeping commands" in docs/shim-protocol.md has it. */
export interface Found {
  readonly commands: string[][];
  readonly because?: "input" | "script";
  readonly scripts?: string[];
}

/** How to start the stand-in. */
export interface Launch {
  readonly words: string[];
  readonly env: Variables;
  readonly cwd: string;
}

/**
 * The stand-in, or the error with which the caller must fail, such as `ENOENT` or `ENOENT cwd`. While recording, that error is
 * only expected: the runtime is left to fail by itself.
 */
export type Replacement = { launch: Launch; fault?: undefined } | { launch?: undefined; fault: string };

/** What `child_process` hands to its native part, and to `ChildProcess.prototype.spawn`. */
export interface SpawnOptions {
  readonly file: string;
  readonly args?: string[];
  readonly cwd?: string;
  readonly env?: Variables;
  readonly envPairs?: string[];
  readonly stdio?: unknown;
}
