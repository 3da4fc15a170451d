// Runs one command of a line of Bun's `$`: see bun-shell.cjs. Its arguments are the path of the run's settings, the
// identity of the program's standard input, and the command.
const { fstatSync, writeSync } = require("node:fs");

const [settingsPath, programInput, ...words] = process.argv.slice(2);
delete process.env.BUN_BE_BUN;
// The line may have changed the variables that load the shim. If it is loaded already, this does nothing.
process.env.CODEINSTANCES_SETTINGS = settingsPath;
require("../preload.cjs");

const { dev, ino } = fstatSync(0);
// The shim takes `inherit` to mean the program's own input. What the line feeds the command has to be kept.
const stdin = `${dev}:${ino}` === programInput ? "inherit" : Reflect.get(Bun, "stdin");
try {
  const { exitCode, signalCode } = Reflect.get(Bun, "spawnSync")(words, { stdio: [stdin, "inherit", "inherit"] });
  if (signalCode) process.kill(process.pid, signalCode);
  process.exitCode = exitCode ?? 1;
} catch {
  // These are the words and the exit code of Bun's shell.
  writeSync(2, `bun: command not found: ${words[0]}\n`);
  process.exitCode = 1;
}
