import { createRequire } from "node:module";
import process from "node:process";

/**
 * Node 20 optimizes a function only after thousands of calls, which is more than most runs make. Lowering that limit takes a
 * sixth off each of the first calls. It also means more compiling, which takes cores from the program, so less is inlined.
 * Later versions have a quicker compiler in between, and no such flag.
 */
export function compileSooner(): void {
  if (!process.versions.v8?.startsWith("11.3.")) return;
  const { setFlagsFromString }: typeof import("node:v8") = createRequire(import.meta.url)("node:v8");
  setFlagsFromString("--interrupt-budget=20000");
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=150");
}
