// The process that a shim starts in place of a kept command. See docs/shim-protocol.md.
import { writeSync } from "node:fs";
import process from "node:process";
import { RECORDER_VARIABLE, REFUSED_STATUS, type StandInWiring } from "../model/commands.ts";
import { messageOf } from "../model/errors.ts";
import { isExecutable } from "../runtime/executable/executable.ts";
import { dieBy } from "../runtime/process/die-by.ts";
import { StandIn } from "./stand-in.ts";
import { handOver } from "./successor.ts";

async function main(): Promise<void> {
  const wiring: StandInWiring = JSON.parse(process.env[RECORDER_VARIABLE] ?? "");
  const [asked = "", ...args] = process.argv.slice(isExecutable ? 3 : 2);
  const standIn = new StandIn(wiring, JSON.parse(asked), args);
  const { code, signal, outlived } = await standIn.run();
  if (outlived) await handOver(wiring.standIn, standIn.start, standIn.real?.lingering ?? new Map());
  // Deno takes the first of these for a possible overflow of its stack, and only then lets go of the signal.
  if (process.versions.deno && (signal === "SIGSEGV" || signal === "SIGBUS")) process.kill(process.pid, signal);
  if (signal) await dieBy(signal);
  process.exit(code ?? REFUSED_STATUS);
}

main().catch((error: unknown) => {
  writeSync(2, `codeinstances: the stand-in of a kept command failed: ${messageOf(error)}\n`);
  process.exit(REFUSED_STATUS);
});
