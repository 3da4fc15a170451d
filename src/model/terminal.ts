import type { Ending } from "./events.ts";

/** Bytes couldn't be written, though someone wanted them: the disk was full, for example. */
export interface OutputLoss {
  readonly stream: "stdout" | "stderr";
  /** Whether a program that we ran wrote them. If not, we did. */
  readonly ofProgram: boolean;
  /** Such as "no space left on the device". */
  readonly cause: string;
}

export interface OutputStream {
  readonly isTerminal: boolean;
  /** Whether a program's output, which goes to the same place, has stopped in the middle of a line. */
  readonly isMidLine: boolean;
  /** Resolves once the data is handed over, to false if the reader has gone or the data is lost. Never rejects. */
  write(data: Uint8Array | string): Promise<boolean>;
}

/** What only a command line may do with its process. The library never touches this. */
export interface Terminal {
  readonly args: readonly string[];
  readonly stdinIsTerminal: boolean;
  /** The lines of our stdin, as they arrive. */
  inputLines(): Promise<AsyncIterable<string>>;
  readonly stdout: OutputStream;
  readonly stderr: OutputStream;
  /** `listener` is told of each write that fails, unless that is because its reader has gone. */
  onOutputLoss(listener: (loss: OutputLoss) => void): void;
  /** Resolves once every write so far has been handed over or has failed. */
  written(): Promise<void>;
  /**
   * Catches the signals that would end this process, until the returned function is called. `sharedWithProgram` is
   * true when the terminal sent the signal to our whole process group, so that a child has it already.
   */
  trapSignals(listener: (signal: string, sharedWithProgram: boolean) => void): () => void;
  /** Ends this process with that exit code, or by that signal, once what was written has been handed over. */
  exit(ending: Ending): Promise<never>;
}
