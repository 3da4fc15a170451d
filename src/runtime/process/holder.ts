import { spawn } from "node:child_process";
import { decodeLatin1 } from "../../model/bytes.ts";
import { COMMAND_MARK } from "../../model/commands.ts";
import { nodeSource, type Source } from "./source.ts";

const START_TIMEOUT_MS = 10_000;

/** A shell that holds a pipe or a terminal open for us. It ends when its stdin does, so it can't outlive us. */
export interface Holder {
  /** The first line that it printed. */
  readonly greeting: string;
  /** What it prints after that. */
  readonly output: Source;
  tell(line: string): void;
  release(): void;
}

/**
 * For the system tools that we run, which must be found under a narrowed `PATH` too. A stand-in's tools get its mark,
 * or one that outlives it would pass for a command of the program's.
 */
export function toolEnvironment(): Record<string, string> {
  const mark = process.env[COMMAND_MARK];
  return {
    PATH: `${process.env.PATH ?? "/usr/local/bin"}:/usr/bin:/bin`,
    SHELL: "/bin/sh",
    ...(mark && { [COMMAND_MARK]: mark }),
  };
}

/** Resolves to undefined if the script doesn't get as far as its greeting. */
export async function startHolder(script: string, stderr: number | "ignore"): Promise<Holder | undefined> {
  let release = (): void => {};
  try {
    // Detached, so that Ctrl-C and Ctrl-Z pass it by.
    const shell = spawn("/bin/sh", ["-c", script], {
      stdio: ["pipe", "pipe", stderr],
      env: toolEnvironment(),
      detached: true,
    }).on("error", () => {});
    const { stdin, stdout } = shell;
    if (shell.pid === undefined || !stdin || !stdout) return undefined;
    stdin.on("error", () => {});
    shell.unref();
    release = (): void => void stdin.destroy();
    const output = nodeSource(stdout);
    const greeting = await firstLine(output);
    if (greeting !== undefined) return { greeting, output, release, tell: (line) => void stdin.write(`${line}\n`) };
  } catch {
    // Every caller has a way to do without.
  }
  release();
  return undefined;
}

async function firstLine(output: Source): Promise<string | undefined> {
  const timer = setTimeout(output.close, START_TIMEOUT_MS);
  let text = "";
  while (!text.endsWith("\n")) {
    const bytes = await output.read();
    if (!bytes) break;
    text += decodeLatin1(bytes);
  }
  clearTimeout(timer);
  return text.endsWith("\n") ? text.trim() : undefined;
}
