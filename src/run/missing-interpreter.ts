// A run that was recorded in a container names that image's interpreter, such as /app/.venv/bin/python.
import { readEnvCommand } from "../model/env-command.ts";
import { fileNameOf, pathFrom } from "../model/paths.ts";
import type { Runtime } from "../model/runtime.ts";
import { findProgram, isFile } from "./find-program.ts";
import type { Rerun } from "./rerun.ts";

const INTERPRETER = /^(?:python|pypy|node|nodejs|bun|deno|ruby|perl|php|java|(?:ba|da|z)?sh)(?:[\d.]+t?)?$/;
/** What packages install, and other projects use too. Any other name in a `bin` folder may mean something else here. */
const LAUNCHER =
  /^(?:uvicorn|gunicorn|hypercorn|daphne|granian|waitress-serve|flask|fastapi|celery|rq|dramatiq|arq|streamlit|pytest|uv|uvx|poetry|npm|npx|pnpm|yarn|bunx|tsx|ts-node|vitest)$/;
/** Where a virtual environment or npm puts the commands of the project's packages. */
const INSTALLED =
  /(?:^|\/)(?:[^/]*venv[^/]*\/bin|envs\/[^/]+\/bin|\.?virtualenvs\/[^/]+\/bin|node_modules\/\.bin)\/[^/]+$/;

/** The recorded program, with an interpreter from the PATH in the place of one that isn't on this machine. */
export function withInterpreterHere(
  { files, processes }: Runtime,
  rerun: Rerun,
  onNote: (note: string) => void,
): Rerun {
  const { command, env, directory = processes.directory() } = rerun;
  const at = readEnvCommand(command).programAt;
  const recorded = command[at] ?? "";
  const name = fileNameOf(recorded);
  if (!recorded.includes("/") || isFile(files, pathFrom(directory, recorded))) return rerun;
  if (!INTERPRETER.test(name) && !LAUNCHER.test(name) && !INSTALLED.test(recorded)) return rerun;
  for (const candidate of namesFor(name)) {
    const found = findProgram(files, candidate, env, directory);
    if (!found) continue;
    onNote(`the recorded ${recorded} isn't here, so ${found} from the PATH runs in its place`);
    return { ...rerun, command: command.with(at, found) };
  }
  return rerun;
}

/** The nearest first: `python3.12`, then `python3`, then `python`. */
function namesFor(name: string): string[] {
  if (!INTERPRETER.test(name)) return [name];
  const [major, plain] = [name.replace(/\..*/, ""), name.replace(/[\d.]+t?$/, "")];
  // `python` is Python 3 wherever it still exists, and Debian has only `python3`.
  if (plain === "python") return major === "python2" ? [name, major] : [name, "python3", "python"];
  return [name, major, plain === "nodejs" ? "node" : plain];
}
