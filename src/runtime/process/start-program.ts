import { closeSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { isatty } from "node:tty";
import type { Ending, StdioStream } from "../../model/events.ts";
import type { Program, ProgramOptions } from "../../model/processes.ts";
import { findExecutable } from "./find-executable.ts";
import { identityOf } from "./identity.ts";
import { feedInput, inputRoute } from "./input.ts";
import { launch } from "./launch.ts";
import { type OwnOutput, ownStderr, ownStdout } from "./own-output.ts";
import { passOutput } from "./pass-output.ts";
import { openPipes, type Pipe } from "./pipes.ts";
import { openPseudoTerminal, type PseudoTerminal } from "./pseudo-terminal.ts";
import { signalling } from "./signalling.ts";
import { nodeSink, pipeSink } from "./sink.ts";
import { nodeSource, pipeSource } from "./source.ts";
import { stdinPosition, watchStdinFile } from "./stdin-file.ts";

/** How long the processes that a program leaves behind may keep its pipes open. */
const PIPE_PATIENCE_MS = 250;
/** A released terminal ends by itself, unless something writes to it without a pause. */
const TERMINAL_PATIENCE_MS = 2000;

/** One of the program's output streams. With neither terminal nor pipe, it is the runtime's own pipe. */
interface Output {
  readonly stream: "stdout" | "stderr";
  readonly echo: OwnOutput | undefined;
  readonly terminal: PseudoTerminal | undefined;
  pipe?: Pipe | undefined;
}

export async function startProgram(options: ProgramOptions): Promise<Program> {
  const path = findExecutable(options);
  const route = inputRoute(options.stdin);
  const isFed = route === "relay" || route === "stream";
  const startPosition = route === "file" ? stdinPosition() : undefined;

  const outputs = await Promise.all([planOutput("stdout", options), planOutput("stderr", options)]);
  const piped = outputs.filter((output) => !output.terminal);
  const pipes = await openPipes([...piped.map(() => "out" as const), ...(isFed ? ["in" as const] : [])]);
  for (const [index, output] of piped.entries()) output.pipe = pipes[index];
  const inputPipe = pipes[piped.length];

  const stdin = isFed ? (inputPipe?.theirs ?? "pipe") : route === "none" ? "ignore" : "inherit";
  const input =
    stdin === "pipe" ? undefined : stdin === "ignore" ? "none" : identityOf(stdin === "inherit" ? 0 : stdin);
  const theirs = outputs.map(({ terminal, pipe }) => terminal?.fd ?? pipe?.theirs ?? "pipe");
  // Python would hold back lines that it shows at once on a terminal.
  const env = piped.some(({ echo }) => echo?.isTerminal) ? { PYTHONUNBUFFERED: "1", ...options.env } : options.env;
  const { child, pid, exited, gate } = await launch(path, { ...options, env }, [stdin, ...theirs])
    .catch((error: unknown) => {
      for (const pipe of pipes) closeSync(pipe.ours);
      for (const { terminal } of outputs) {
        terminal?.release();
        terminal?.output.close();
      }
      throw error;
    })
    .finally(() => {
      for (const fd of [stdin, ...theirs]) if (typeof fd === "number") closeSync(fd);
    });

  const resolved = new Promise((resolve) => setImmediate(resolve));
  const passed = outputs.map(({ stream, echo, terminal, pipe }) => {
    if (terminal) attend(terminal, pid, exited);
    const source = terminal?.output ?? (pipe ? pipeSource(pipe.ours) : nodeSource(child[stream] as Readable));
    return passOutput(source, exited, terminal ? TERMINAL_PATIENCE_MS : PIPE_PATIENCE_MS, async (bytes) => {
      await resolved;
      options.onStdio(stream, echo ? bytes.slice() : bytes);
      return echo?.passOn(bytes) ?? true;
    });
  });
  const sink = inputPipe ? pipeSink(inputPipe.ours) : isFed && nodeSink(child.stdin as Writable);
  const finish = async (): Promise<Ending> => {
    await resolved;
    const report = (bytes: Uint8Array): void => options.onStdio("stdin", bytes);
    const stopInput = sink
      ? feedInput(options.stdin, sink, report)
      : startPosition !== undefined && watchStdinFile(startPosition, report);
    const ending = await exited;
    if (stopInput) stopInput();
    await Promise.allSettled(passed);
    return ending;
  };

  const terminals: StdioStream[] = outputs.filter(({ terminal }) => terminal).map(({ stream }) => stream);
  if (route === "inherit" && isatty(0)) terminals.unshift("stdin");
  return { pid, gate, terminals, input, ended: finish(), ...signalling(pid, exited) };
}

async function planOutput(stream: Output["stream"], options: ProgramOptions): Promise<Output> {
  if (options.echo === "nowhere") return { stream, echo: undefined, terminal: undefined };
  const echo = stream === "stdout" && options.echo === "stdout" ? ownStdout : ownStderr;
  return { stream, echo, terminal: echo.isTerminal ? await openPseudoTerminal(echo.fd) : undefined };
}

/** Keeps the terminal the size of the real one while the program runs, and lets it go afterwards. */
function attend(terminal: PseudoTerminal, pid: number, exited: Promise<unknown>): void {
  const resize = (): void => terminal.resize(pid);
  process.on("SIGWINCH", resize);
  exited.then(() => {
    process.off("SIGWINCH", resize);
    terminal.release();
  });
}
