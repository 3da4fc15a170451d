import { spawn } from "node:child_process";
import { fstatSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { isatty } from "node:tty";
import type { ProgramOptions } from "../../model/processes.ts";
import { afterOurEnd } from "./after-our-end.ts";
import { toolEnvironment } from "./holder.ts";
import type { Sink } from "./sink.ts";
import { nodeSource, type Source, webSource } from "./source.ts";
import { canWatchStdinFile } from "./stdin-file.ts";

/** `file` is inherited and watched; `relay` and `stream` go through a pipe. */
export type InputRoute = "none" | "inherit" | "file" | "relay" | "stream";

export function inputRoute(stdin: ProgramOptions["stdin"]): InputRoute {
  if (typeof stdin !== "string") return "stream";
  if (stdin !== "observe") return stdin;
  if (isatty(0)) return "inherit";
  try {
    const stats = fstatSync(0);
    if (stats.isFile() && canWatchStdinFile()) return "file";
    const isNull = stats.isCharacterDevice() && stats.rdev === statSync(devNull).rdev;
    return isNull || stats.isDirectory() ? "inherit" : "relay";
  } catch {
    return "inherit";
  }
}

/** Copies the program's input to `sink`, until it ends or the returned function is called. */
export function feedInput(stdin: ProgramOptions["stdin"], sink: Sink, report: (bytes: Uint8Array) => void): () => void {
  const isOwn = typeof stdin === "string";
  const source = isOwn ? ownStdin() : webSource(stdin);
  let stopped = false;
  const stop = (): void => {
    stopped = true;
    source.close();
    sink.close();
  };
  const copy = async (): Promise<void> => {
    for (let bytes = await source.read(); bytes && !stopped; bytes = await source.read()) {
      if (isOwn) report(bytes.slice());
      if (!(await sink.write(bytes))) break;
    }
  };
  copy().then(stop);
  return stop;
}

/**
 * Reads through `cat`: `process.stdin` would put a shared pipe into non-blocking mode, and a blocking read on one of
 * our own threads can't be called off.
 */
function ownStdin(): Source {
  if (process.platform === "win32") return nodeSource(process.stdin);
  const cat = spawn("cat", ["-u"], { stdio: ["inherit", "pipe", "ignore"], env: toolEnvironment(), detached: true });
  cat.on("error", () => {});
  if (cat.pid === undefined) return nodeSource(process.stdin);
  // Left alone, it would wait for the next input and take that from whoever reads after us.
  cat.once("exit", afterOurEnd('kill "$1"', String(cat.pid)));
  let output = nodeSource(cat.stdout);
  let mayFallBack = true;
  const failed = new Promise<boolean>((resolve) => cat.once("exit", (code) => resolve(Boolean(code))));
  return {
    async read(): Promise<Uint8Array | undefined> {
      const bytes = await output.read();
      if (bytes || !(await failed) || !mayFallBack) return bytes;
      // `cat` gives up on a pipe that someone else has made non-blocking.
      mayFallBack = false;
      output = nodeSource(process.stdin);
      return output.read();
    },
    close(): void {
      mayFallBack = false;
      cat.kill("SIGKILL");
      output.close();
    },
  };
}
