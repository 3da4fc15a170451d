// Does what the plan in its argument says with the real adapters, and writes what it saw to `plan.report`.
import { writeFileSync } from "node:fs";
import type { Program } from "../../../src/model/processes.ts";
import { processes } from "../../../src/runtime/processes.ts";
import { terminal } from "../../../src/runtime/terminal.ts";

const plan = JSON.parse(terminal.args[0]);
Object.assign(process.env, plan.setEnv);

async function run() {
  const seen = { stdin: "", stdout: "", stderr: "", signals: [], early: false };
  let program: Program;
  const untrap = terminal.trapSignals((signal, shared) => {
    seen.signals.push([signal, shared]);
    if (!shared) program[plan.tree ? "signalTree" : "signal"](signal);
  });
  try {
    program = await processes.start({
      command: plan.command,
      directory: plan.directory,
      env: plan.env ?? processes.environment(),
      stdin: plan.feed ? new Blob([plan.feed.repeat(plan.times ?? 1)]).stream() : (plan.stdin ?? "observe"),
      echo: plan.echo ?? "stdout",
      onStdio(stream, bytes) {
        seen.early ||= !program;
        seen[stream] += Buffer.from(bytes).toString("latin1");
        bytes.fill(0);
      },
    });
    const ending = await program.ended;
    if (plan.tree) program.signalTree("SIGKILL");
    return { ...seen, ending, terminals: program.terminals };
  } catch (error) {
    return { error: { code: error.code, message: error.message } };
  } finally {
    untrap();
  }
}

if (plan.command) {
  const runs = await Promise.all(Array.from({ length: plan.copies ?? 1 }, run));
  if (plan.report) writeFileSync(plan.report, JSON.stringify(plan.copies ? runs : runs[0]));
}
for (const [stream, text, times = 1] of plan.write ?? []) terminal[stream].write(text.repeat(times));
// Without `exit`, the process ends only if nothing was left open.
if (plan.exit) await terminal.exit(plan.exit);
