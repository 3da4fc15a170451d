import type { ChildProcess } from "node:child_process";
import { constants } from "node:os";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { getSystemErrorName } from "node:util";
import type { Ending } from "../../model/events.ts";
import type { GateWiring, RunningGate } from "../../model/gate.ts";

export interface GatedProgram {
  readonly pid: number;
  readonly exited: Promise<Ending>;
  readonly gate: RunningGate;
}

/** The words that make the gate start a program. */
export function gateArguments({ recording, reportsCommands, proxyPort, folder }: GateWiring): string[] {
  return [recording ? "record" : reportsCommands ? "offline-with-commands" : "offline", String(proxyPort), folder];
}

/** Resolves once the gate has started its program, and rejects as `spawn` would if it couldn't. */
export async function followGate(child: ChildProcess, gatePid: number, wiring: GateWiring): Promise<GatedProgram> {
  const line = child.stdio[3] as Duplex;
  const reports = linesOf(line);
  const [word, number] = (await reports.next()).value ?? [];
  if (word !== "started") {
    line.destroy();
    const code = word === "failed" ? getSystemErrorName(-Number(number)) : undefined;
    throw Object.assign(new Error(code ?? "the gate ended before it had started the program"), { code });
  }
  const pid = Number(number);
  // The gate lets no connection through before it has this, so our caller can get ready for them first.
  setImmediate(() => line.write(`${wiring.authorization}\n`));
  const gate = {
    pid: gatePid,
    isOutlived: false,
    release(): void {
      line.destroy();
      child.unref();
    },
  };
  const exited = reports.next().then(({ value: [how, status, others] = [] }): Ending => {
    gate.isOutlived = others === "outlived";
    if (how === "exit") return { code: Number(status), signal: null };
    if (how === "signal") return { code: null, signal: signalNamed(Number(status)) };
    // The gate has been killed. Without it the program can make no connection, and nobody would learn how it ends.
    kill(pid);
    return { code: null, signal: "SIGKILL" };
  });
  return { pid, exited, gate };
}

async function* linesOf(stream: Duplex): AsyncGenerator<string[], undefined> {
  // A line that breaks has ended, which the reader deals with.
  stream.on("error", () => {});
  try {
    for await (const line of createInterface({ input: stream })) yield line.split(" ");
  } catch {
    return undefined;
  }
}

function signalNamed(number: number): string {
  return Object.entries(constants.signals).find(([, value]) => value === number)?.[0] ?? `SIG${number}`;
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It went with the gate.
  }
}
