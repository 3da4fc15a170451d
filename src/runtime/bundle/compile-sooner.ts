// Node 20 optimizes a function only after thousands of calls, which is more than most runs make. Lowering that limit takes a
// sixth off each of the first calls. It also means more compiling, which takes cores from the program, so less is inlined.
// Later versions have a quicker compiler in between, and no such flag.
import { createRequire } from "node:module";
import process from "node:process";
import { setTimeout } from "node:timers";

const FLAGS = {
  "interrupt-budget": { usual: 67_584, sooner: 20_000 },
  "max-inlined-bytecode-size-cumulative": { usual: 920, sooner: 150 },
};
/** V8 rejects code that was compiled under other flags, even that of Node's own modules. By this time they have loaded. */
const DELAY_MS = 250;

let isSooner = false;

export function compileSooner(): void {
  if (process.versions.v8?.startsWith("11.3.")) setTimeout(() => setFlags("sooner"), DELAY_MS).unref();
}

/** For a task that reads or writes compiled code. */
export function withUsualFlags<T>(task: () => T): T {
  if (!isSooner) return task();
  setFlags("usual");
  try {
    return task();
  } finally {
    setFlags("sooner");
  }
}

function setFlags(which: "usual" | "sooner"): void {
  const { setFlagsFromString }: typeof import("node:v8") = createRequire(import.meta.url)("node:v8");
  for (const [name, values] of Object.entries(FLAGS)) setFlagsFromString(`--${name}=${values[which]}`);
  isSooner = which === "sooner";
}
