import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, constants, openSync, readSync } from "node:fs";
import process from "node:process";
import type { Readable, Writable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { isatty } from "node:tty";
import type { CommandStart } from "../model/commands.ts";
import { errorCode } from "../runtime/error-code.ts";
import { openPipes } from "../runtime/process/pipes.ts";
import { openPseudoTerminal, type PseudoTerminal } from "../runtime/process/pseudo-terminal.ts";
import { nodeSink, pipeSink, type Sink } from "../runtime/process/sink.ts";
import { nodeSource, pipeSource, type Source } from "../runtime/process/source.ts";
import type { Output } from "./caller-output.ts";

const LONGEST_PAUSE_MS = 16;

export interface CommandOutput {
  readonly name: Output;
  readonly source: Source;
  readonly terminal: PseudoTerminal | undefined;
  /** The same pipe once more, for another process to read. Ask before the source is closed. */
  reopen(): number | Readable | null;
}

export interface StartedCommand {
  readonly child: ChildProcess;
  /** Undefined if it shares our own input. */
  readonly input: Sink | undefined;
  readonly outputs: readonly CommandOutput[];
}

export interface Plumbing {
  readonly sharesInput: boolean;
  readonly joinsOutputs: boolean;
  readonly env: Record<string, string>;
  /** For a shell that starts the command as `$0`, where the runtime can't. */
  readonly script: string | undefined;
}

/** Starts the real command on pipes and terminals like those that it would have had. */
export async function startCommand(start: CommandStart, plumbing: Plumbing): Promise<StartedCommand> {
  const { sharesInput, joinsOutputs, env } = plumbing;
  const names: Output[] = joinsOutputs ? ["stdout"] : ["stdout", "stderr"];
  const terminals = await Promise.all(
    names.map((_, index) => (isatty(index + 1) ? openPseudoTerminal(index + 1) : undefined)),
  );
  // Deno doesn't tell how much of a write a full pipe took. Its own pipes are real ones, so one of those is the input.
  const feeds = !sharesInput && !process.versions.deno;
  const pipes = await openPipes([...names.map(() => "out" as const), ...(feeds ? ["in" as const] : [])], true);
  const inputPipe = pipes[names.length];
  const [out = "pipe", err = out] = names.map((_, index) => terminals[index]?.fd ?? pipes[index]?.theirs ?? "pipe");
  const { descriptors = [] } = start;
  const others = Array.from({ length: Math.max(2, ...descriptors) - 2 }, (_, index) =>
    descriptors.includes(index + 3) ? index + 3 : "ignore",
  );
  const [argv0, ...args] = start.args;
  const path = start.path ?? start.program;
  // The runtime's own pipes can't be given twice.
  const joins = joinsOutputs && out === "pipe" && process.platform !== "win32" ? " 2>&1" : "";
  const script = plumbing.script ?? (joins && 'exec "$0" "$@"');
  const [file, words] = script ? ["/bin/sh", ["-c", script + joins, path, ...args]] : [path, args];
  // We are in that folder already, and a name that isn't UTF-8 couldn't be given again.
  const cwd = /\p{Surrogate}/u.test(start.cwd) ? undefined : start.cwd;
  const stdin = sharesInput ? 0 : (inputPipe?.theirs ?? "pipe");
  const child = spawn(file, words, { argv0, cwd, env, stdio: [stdin, out, err, ...others] });
  for (const fd of [...pipes.map(({ theirs }) => theirs), ...terminals.flatMap((one) => one?.fd ?? [])]) closeSync(fd);
  const outputs = (["stdout", "stderr"] as const).flatMap((name, index): CommandOutput[] => {
    const [terminal, fd, stream] = [
      terminals[index],
      index < names.length ? pipes[index]?.ours : undefined,
      child[name],
    ];
    if (terminal) return [{ name, terminal, source: terminal.output, reopen: () => null }];
    if (fd === undefined) return stream ? [{ name, terminal, source: nodeSource(stream), reopen: () => stream }] : [];
    const source = process.versions.deno ? polledSource(fd) : pipeSource(fd);
    return [{ name, terminal, source, reopen: () => openSync(`/proc/self/fd/${fd}`, constants.O_RDONLY) }];
  });
  const own: Writable | null = child.stdin;
  return { child, outputs, input: inputPipe ? pipeSink(inputPipe.ours) : own ? nodeSink(own) : undefined };
}

/** Deno can wait for a descriptor only on another thread, and such a read can't be called off. */
function polledSource(fd: number): Source {
  const buffer = new Uint8Array(64 * 1024);
  let isOpen = true;
  return {
    async read(): Promise<Uint8Array | undefined> {
      for (let pause = 1; isOpen; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
        try {
          const count = readSync(fd, buffer);
          return count > 0 ? buffer.slice(0, count) : undefined;
        } catch (error) {
          if (errorCode(error) !== "EAGAIN") break;
        }
        await setTimeout(pause);
      }
      return undefined;
    },
    close(): void {
      if (isOpen) closeSync(fd);
      isOpen = false;
    },
  };
}
