// What differs when we are one compiled executable, and not a script that Node, Bun or Deno runs.
import process from "node:process";

/** The executable's build defines it: a digest of the files that it has to unpack. */
declare const UNPACKED_DIGEST: string | undefined;

export const unpackedDigest: string | undefined = typeof UNPACKED_DIGEST === "string" ? UNPACKED_DIGEST : undefined;
export const isExecutable: boolean = unpackedDigest !== undefined;

/** In Bun's own file system, which only this process can read. */
export const EMBEDDED = "/$bunfs/root/shipped";

/** As its first argument, this makes the executable a stand-in. */
export const STAND_IN_WORD = "--stand-in";

export function isStandIn(): boolean {
  return isExecutable && process.argv[2] === STAND_IN_WORD;
}
