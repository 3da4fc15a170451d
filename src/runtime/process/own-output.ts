import { fstatSync } from "node:fs";
import { isatty } from "node:tty";
import { encodeUtf8 } from "../../model/bytes.ts";
import type { OutputLoss, OutputStream } from "../../model/terminal.ts";
import { errorCode } from "../error-code.ts";
import { causeOf } from "../files/file-error.ts";
import { writeOffThread } from "./sink.ts";

export interface OwnOutput extends OutputStream {
  readonly fd: number;
  /**
   * Writes what a program wrote. Resolves to false only if the reader has gone. A pipe can't tell the program of a full
   * disk, and closing it would kill a program that might have carried on, so that loss is only reported.
   */
  passOn(bytes: Uint8Array): Promise<boolean>;
}

type Delivery = "written" | "reader gone" | "lost";

/** How pipes and sockets say that their reader has gone. `EOF` is Windows' word. */
const READER_GONE = ["EPIPE", "ECONNRESET", "ENOTCONN", "EOF", "ERR_STREAM_DESTROYED"];

/** The last write to each destination. Under `2>&1` both streams share one, which keeps their order. */
const lastWrites = new Map<string, Promise<Delivery>>();
/** The destinations whose last write was bytes with no line feed at their end. Text is ours, and ends its own lines. */
const midLine = new Set<string>();
const LINE_FEED = 10;
const lossListeners: ((loss: OutputLoss) => void)[] = [];

/** Avoids `process.stdout`, which puts a pipe into non-blocking mode for every process that shares it. */
function ownOutput(stream: OutputLoss["stream"], fd: 1 | 2): OwnOutput {
  let destination: string | undefined;
  const send = async (bytes: Uint8Array, ofProgram: boolean): Promise<Delivery> => {
    try {
      await (process.platform === "win32" ? writeOnWindows(process[stream], bytes) : writeOffThread(fd, bytes));
      return "written";
    } catch (error) {
      if (hasReaderGone(fd, error)) return "reader gone";
      const cause = errorCode(error) === "EBADF" ? "it isn't open for writing" : causeOf(error);
      for (const listener of lossListeners) listener({ stream, ofProgram, cause });
      return "lost";
    }
  };
  const sendInTurn = (data: Uint8Array | string, ofProgram: boolean): Promise<Delivery> => {
    destination ??= destinationOf(fd);
    if (typeof data === "string" || data.at(-1) === LINE_FEED) midLine.delete(destination);
    else if (data.length > 0) midLine.add(destination);
    const bytes = typeof data === "string" ? encodeUtf8(data) : data;
    const sent = lastWrites.get(destination)?.then(() => send(bytes, ofProgram)) ?? send(bytes, ofProgram);
    lastWrites.set(destination, sent);
    return sent;
  };
  return {
    fd,
    get isTerminal(): boolean {
      return isatty(fd);
    },
    get isMidLine(): boolean {
      destination ??= destinationOf(fd);
      return midLine.has(destination);
    },
    write: async (data): Promise<boolean> => (await sendInTurn(data, false)) === "written",
    passOn: async (bytes): Promise<boolean> => (await sendInTurn(bytes, true)) !== "reader gone",
  };
}

/** Only the runtime's own stream translates UTF-8 for a Windows console. */
function writeOnWindows(stream: NodeJS.WriteStream, bytes: Uint8Array): Promise<void> {
  if (stream.listenerCount("error") === 0) stream.on("error", () => {});
  return new Promise((resolve, reject) => stream.write(bytes, (error) => (error ? reject(error) : resolve())));
}

function hasReaderGone(fd: number, error: unknown): boolean {
  if (errorCode(error) !== "EIO") return READER_GONE.includes(errorCode(error));
  // A terminal that has hung up gives the same error as a failing disk.
  try {
    return fstatSync(fd).isCharacterDevice();
  } catch {
    return false;
  }
}

function destinationOf(fd: number): string {
  try {
    const { dev, ino } = fstatSync(fd);
    return `${dev}:${ino}`;
  } catch {
    return `closed:${fd}`;
  }
}

export const ownStdout: OwnOutput = ownOutput("stdout", 1);
export const ownStderr: OwnOutput = ownOutput("stderr", 2);

export async function ownOutputWritten(): Promise<void> {
  await Promise.all(lastWrites.values());
}

export function onOwnOutputLoss(listener: (loss: OutputLoss) => void): void {
  lossListeners.push(listener);
}
