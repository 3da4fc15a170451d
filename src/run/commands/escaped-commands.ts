import { COMMAND_MARK } from "../../model/commands.ts";
import { fileNameOf } from "../../model/paths.ts";
import { printable } from "../../model/printable.ts";
import type { ProcessObserver, SeenProcess } from "../../model/processes.ts";
import { fitsAny } from "../../protocols/command/tool-pattern.ts";
import type { WiringContext } from "../wiring/wiring.ts";

/** The system shows a script as its interpreter, with the script's path as the first argument. */
const INTERPRETER = /^(?:[abdkmz]*sh|busybox|node|bun|(?:python|perl|ruby|php)[\d.]*)$/;

/**
 * Is shown a run's processes, and finds those that fit a pattern but weren't kept, since a program with no shim started
 * them. A short one may come and go unseen, unless the gate tells of it.
 */
export class EscapedCommands implements ProcessObserver {
  readonly #globs: readonly string[];
  readonly #command: readonly string[];
  readonly #isKept: (pid: number) => boolean;
  /** The name of the first program that each glob was seen to fit. */
  readonly #escaped = new Map<string, string>();

  /** `command` is the run's own. */
  constructor(globs: readonly string[], command: readonly string[], isKept: (pid: number) => boolean) {
    // A lone star also fits the processes that a language starts for itself, such as a pool's workers.
    this.#globs = globs.filter((glob) => !/^[\s*]*$/.test(glob));
    this.#command = command;
    this.#isKept = isKept;
  }

  readonly wants = (_: string, pid: number): boolean => this.#globs.length > 0 && !this.#isKept(pid);

  onSeen({ executable, command, env }: Pick<SeenProcess, "executable" | "command" | "env">): void {
    // A stand-in that is just starting may not have shown its environment to `wants`.
    if (COMMAND_MARK in env || this.#isRunsOwn(command)) return;
    const [, ...args] = command;
    const readings = INTERPRETER.test(fileNameOf(executable)) && args[0]?.includes("/") ? [args, command] : [command];
    for (const glob of this.#globs) {
      const [name] = readings.find((words) => fitsAny(glob, [words])) ?? [];
      if (name !== undefined && !this.#escaped.has(glob)) this.#escaped.set(glob, fileNameOf(name));
    }
  }

  warnings(mode: WiringContext["mode"]): string[] {
    const outcome = mode === "record" ? "a replay will run it for real" : "it ran for real";
    return Array.from(this.#escaped, ([glob, name]) =>
      printable(
        `${name} fits --tool "${glob}", but what started it has no shim, so ${outcome}: name that program with --tool too`,
      ),
    );
  }

  /** The run's program may fit a pattern, and so may a launcher that leads to it. */
  #isRunsOwn(command: readonly string[]): boolean {
    const [one = "", other = ""] = [command, this.#command].map(
      (words) => ` ${words.map((word) => fileNameOf(word)).join(" ")}`,
    );
    const withoutName = (line: string): string => line.replace(/^ \S+(?= )/, "");
    return one.endsWith(withoutName(other)) || other.endsWith(withoutName(one));
  }
}
