import { fstatSync } from "node:fs";
import { isatty } from "node:tty";
import { encodeUtf8 } from "../../model/bytes.ts";
import type { OutputStream } from "../../model/terminal.ts";
import { nodeSink, type Sink, writeOffThread } from "./sink.ts";

export interface OwnOutput extends OutputStream {
  readonly fd: number;
}

/** The last write to each destination. Under `2>&1` both streams share one, which keeps their order. */
const lastWrites = new Map<string, Promise<boolean>>();
/** The destinations whose last write was bytes with no line feed at their end. Text is ours, and ends its own lines. */
const midLine = new Set<string>();
const LINE_FEED = 10;

/** Avoids `process.stdout`, which puts a pipe into non-blocking mode for every process that shares it. */
function ownOutput(fd: 1 | 2): OwnOutput {
  let destination: string | undefined;
  let windowsSink: Sink | undefined;
  const send = (bytes: Uint8Array): Promise<boolean> => {
    if (process.platform !== "win32") return writeOffThread(fd, bytes);
    // Only the runtime's own stream translates UTF-8 for a Windows console.
    windowsSink ??= nodeSink(fd === 1 ? process.stdout : process.stderr);
    return windowsSink.write(bytes);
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
    write(data: Uint8Array | string): Promise<boolean> {
      destination ??= destinationOf(fd);
      if (typeof data === "string" || data.at(-1) === LINE_FEED) midLine.delete(destination);
      else if (data.length > 0) midLine.add(destination);
      const bytes = typeof data === "string" ? encodeUtf8(data) : data;
      const written = lastWrites.get(destination)?.then(() => send(bytes)) ?? send(bytes);
      lastWrites.set(destination, written);
      return written;
    },
  };
}

function destinationOf(fd: number): string {
  try {
    const { dev, ino } = fstatSync(fd);
    return `${dev}:${ino}`;
  } catch {
    return `closed:${fd}`;
  }
}

export const ownStdout: OwnOutput = ownOutput(1);
export const ownStderr: OwnOutput = ownOutput(2);

export async function ownOutputWritten(): Promise<void> {
  await Promise.all(lastWrites.values());
}
