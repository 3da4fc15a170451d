import { compileSooner } from "../runtime/bundle/compile-sooner.ts";
import { isProcClosed, PROC_IS_CLOSED } from "../runtime/deno-permissions.ts";
import { runtime } from "../runtime/runtime.ts";
import { surviveFileSizeLimit, terminal } from "../runtime/terminal.ts";
import { main } from "./main.ts";
import { preflight, startsPrograms } from "./preflight.ts";
import { Printer } from "./printer.ts";

export async function start(): Promise<never> {
  await preflight();
  surviveFileSizeLimit();
  if (startsPrograms(terminal.args)) compileSooner();
  if (startsPrograms(terminal.args) && isProcClosed()) {
    const note = `note: ${PROC_IS_CLOSED}, so the program gets no terminal, and its own servers count as remote`;
    new Printer(terminal, runtime.processes.environment()).message(note);
  }
  return main(runtime, terminal);
}
