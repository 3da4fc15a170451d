import { COMMAND_MARK } from "../../model/commands.ts";
import type { Files } from "../../model/files.ts";
import { fileNameOf, pathFrom } from "../../model/paths.ts";
import { printable } from "../../model/printable.ts";
import type { ProcessObserver, SeenProcess } from "../../model/processes.ts";
import { bunExecutableAt } from "../bun-executable.ts";
import { isFile } from "../find-program.ts";
import { SETTINGS_FILE } from "../wiring/wiring.ts";
import type { Interpreter, Reading } from "./interpreter.ts";
import { BUN, compiledBun, DENO, NODE } from "./javascript.ts";
import { PYTHON } from "./python.ts";

const INTERPRETERS: readonly (readonly [name: RegExp, Interpreter])[] = [
  [/^(?:python|pypy)[\d.]*[dmt]?(?:\.exe)?$/i, PYTHON],
  [/^(?:node|nodejs)(?:\.exe)?$/i, NODE],
  [/^bun(?:\.exe)?$/i, BUN],
  [/^deno(?:\.exe)?$/i, DENO],
];

/** A command may name a script, which its `#!` line or a launcher hands to an interpreter. */
const SCRIPTS: readonly (readonly [name: RegExp, Interpreter])[] = [
  [/\.py$/i, PYTHON],
  [/^tsx$|\.[cm]?[jt]s$/i, NODE],
];

/** A process that has computed for this long is well past the point where its shim checks in. */
const START_UP_MS = 1000;
/** An agent may run any number of scripts that it has just written, each under a new name. */
const MOST_WARNINGS = 20;

/** Is shown a run's processes, and finds those of Python and JavaScript that ran without their shim. */
export class MissingShims implements ProcessObserver {
  readonly #files: Files;
  readonly #folder: string;
  readonly #shims: string;
  /** What a process without its shim costs the run. */
  readonly #loss: string;
  readonly #warnings = new Set<string>();
  readonly #languagesSeen = new Set<string>();
  /** By the path of an executable. */
  readonly #interpreters = new Map<string, Interpreter | undefined>();

  constructor(files: Files, folder: string, shims: string, gated: boolean, keepsCommands = false) {
    this.#files = files;
    this.#folder = folder;
    this.#shims = shims;
    const commands = keepsCommands ? ", and the commands that it starts run for real despite --tool" : "";
    this.#loss = `${gated ? "" : "its calls may be missed and "}its clock and random values aren't kept${commands}`;
  }

  get warnings(): string[] {
    return [...this.#warnings];
  }

  readonly wants = (executable: string): boolean => this.#interpreterAt(executable) !== undefined;

  onSeen(process: SeenProcess): void {
    const interpreter = this.#interpreterAt(process.executable);
    // A kept command and its stand-in are meant to run without a shim.
    if (!interpreter || process.env[COMMAND_MARK]?.startsWith(this.#folder)) return;
    const { language } = interpreter;
    this.#languagesSeen.add(language);
    if (isFile(this.#files, `${this.#folder}/shims/${language}-${process.pid}`)) return;
    this.#judge(process, interpreter, process.busyMs >= START_UP_MS);
  }

  /** Judges the run's own command, if it ended too soon to be seen or the system shows no processes. */
  onEnded(program: SeenProcess, checkIns: readonly string[]): void {
    const name = fileNameOf(program.executable);
    const forScript = SCRIPTS.find(([pattern]) => pattern.test(name))?.[1];
    const interpreter = forScript ?? this.#interpreterAt(program.executable);
    if (!interpreter || this.#languagesSeen.has(interpreter.language)) return;
    // A launcher may have started the interpreter as a child, so any check-in of the language will do.
    if (checkIns.some((found) => found.startsWith(`${interpreter.language}-`))) return;
    this.#judge(forScript ? { ...program, command: [name] } : program, interpreter, true);
  }

  #judge(process: SeenProcess, interpreter: Interpreter, hadTime: boolean): void {
    const reading = interpreter.read(process, {
      shims: this.#shims,
      isFile: (path) => isFile(this.#files, pathFrom(process.directory, path)),
    });
    const cause = reading && this.#causeOf(process, reading, hadTime);
    if (!cause) return;
    const name = [fileNameOf(process.executable), reading.script ?? []].flat().join(" ");
    const warning = `the ${interpreter.language} shim never checked in for ${name}, so ${this.#loss} (${cause})`;
    if (this.#warnings.size < MOST_WARNINGS) this.#warnings.add(printable(warning));
    else if (!this.#warnings.has(printable(warning))) this.#warnings.add("more programs ran without their shim");
  }

  #causeOf({ env, isOtherUser }: SeenProcess, reading: Reading, hadTime: boolean): string | undefined {
    const settings = env.CODEINSTANCES_SETTINGS;
    // It belongs to a run inside this one, which reports on it.
    if (settings !== undefined && settings !== `${this.#folder}/${SETTINGS_FILE}`) return undefined;
    if (reading.obstacle) return reading.obstacle;
    if (settings === undefined) {
      return reading.lostVariable
        ? "it was started without the run's environment, as by env -i or sudo"
        : "CODEINSTANCES_SETTINGS was unset";
    }
    if (isOtherUser) return "it ran as another user, who can't read the run's settings";
    if (reading.lostVariable) return reading.lostVariable;
    return hadTime && !reading.mayStaySilent ? "nothing in its command line or environment says why" : undefined;
  }

  #interpreterAt(executable: string): Interpreter | undefined {
    if (!this.#interpreters.has(executable)) {
      const named = INTERPRETERS.find(([pattern]) => pattern.test(fileNameOf(executable)))?.[1];
      const compiled = named ? undefined : bunExecutableAt(this.#files, executable);
      this.#interpreters.set(executable, compiled ? compiledBun(compiled) : named);
    }
    return this.#interpreters.get(executable);
  }
}
