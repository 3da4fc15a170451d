import type { Enclosure } from "./disk.ts";
import type { Ending, StdioStream } from "./events.ts";
import type { GateSupport, GateWiring, RunningGate } from "./gate.ts";

export type Environment = Readonly<Record<string, string>>;

export interface ProgramOptions {
  readonly command: readonly string[];
  readonly directory?: string;
  /** The whole environment: nothing is inherited. */
  readonly env: Environment;
  /**
   * `inherit`: our own stdin, unobserved. `observe`: our own stdin, reported to `onStdio` unless it is a terminal:
   * of a file, the part that the program read; of a pipe, all that was passed to the program, read or not.
   * `none`: the null device. A stream: its bytes through a pipe, unreported, then the end of input.
   */
  readonly stdin: "inherit" | "observe" | "none" | ReadableStream<Uint8Array>;
  /** Which of our own streams shows the program's stdout. Its stderr goes to ours unless this is `nowhere`. */
  readonly echo: "stdout" | "stderr" | "nowhere";
  /** Starts the program under the gate. Only where `gateSupport` finds no obstacle. */
  readonly gate?: GateWiring | undefined;
  /** With one, `command` and `directory` are as the program sees them. */
  readonly enclosure?: Enclosure | undefined;
  /** Called for each piece as it passes, before it is shown. The bytes are the callee's to keep. */
  onStdio(stream: StdioStream, bytes: Uint8Array): void;
}

export interface Program {
  readonly pid: number;
  readonly gate: RunningGate | undefined;
  /** The streams that the program sees as a terminal. */
  readonly terminals: readonly StdioStream[];
  /** Identifies the pipe, file or terminal that is its standard input, where we can tell. */
  readonly input?: string | undefined;
  /** Settles once the program has ended and its output has been passed on. Never rejects. */
  readonly ended: Promise<Ending>;
  /** Signals the program alone. Does nothing after it has ended. */
  signal(name: string): void;
  /** Signals the program and the processes below it, including those that an earlier call found. */
  signalTree(name: string): void;
}

/** A run's processes: its program, any with `marker` in their environment, and their descendants. */
export interface RunMembers {
  /** Undefined if the run has no program that we started. */
  readonly pid: number | undefined;
  /** The program's children are members only if they have the marker. */
  readonly isAlone?: boolean;
  readonly marker: string;
  /** A process with this in its environment is a kept command. It stands outside the run, with its descendants. */
  readonly except?: string | undefined;
}

/** Undefined if there is no such socket. */
export type SocketOwner = "own" | "other" | undefined;

/** Tells whose a socket on this machine is. */
export interface SocketOwners {
  listener(port: number, members: RunMembers): SocketOwner;
  udp(port: number, members: RunMembers): SocketOwner;
  /** An abstract socket's name starts with `@`. */
  unix(path: string, members: RunMembers): SocketOwner;
  isOwnClient(from: number, to: number, members: RunMembers): boolean;
  /**
   * The TCP ports on which a process or its descendants listen, and whether it listens on a Unix socket itself. Those of
   * its descendants say nothing, since process pools and browsers have them.
   */
  listening(pid: number): { readonly ports: readonly number[]; readonly hasUnixSocket: boolean };
}

/** A process of a run, as the system showed it while it ran one program. */
export interface SeenProcess {
  /** As the process knows it, which differs from our number for it in a namespace of its own. */
  readonly pid: number;
  readonly executable: string;
  readonly command: readonly string[];
  readonly env: Environment;
  readonly directory: string;
  /** It is neither us nor root. */
  readonly isOtherUser: boolean;
  /** The processor time that it had used when it was last seen. */
  readonly busyMs: number;
  readonly hasEnded: boolean;
}

export interface ProcessObserver {
  wants(executable: string, pid: number): boolean;
  /** Called once for each wanted process: when it has ended or started another program, or when the watch stops. */
  onSeen(process: SeenProcess): void;
}

export interface ProcessWatch {
  /** Watches this process and its descendants too. */
  adopt(pid: number): void;
  stop(): void;
}

export interface Processes {
  /** Watches new processes with `marker` in their environment, and their descendants. Only Linux shows them. */
  watch(marker: string, observer: ProcessObserver): ProcessWatch | undefined;
  /** Undefined on a system that won't tell. */
  socketOwners(): SocketOwners | undefined;
  gateSupport(): GateSupport;
  /** The processes that have this text in their environment. Only Linux tells which those are. */
  findMarked(marker: string): number[];
  /** Kills, or only signals, every process that has this text in its environment. Only Linux tells which those are. */
  killMarked(marker: string, signal?: string): void;
  /** Whether a process, or one above it, has this text in its environment. Only Linux tells. */
  descendsFromMarked(pid: number, marker: string): boolean;
  /** The path under which a program that is started here finds a folder, if it runs in a copy that is elsewhere. */
  asSeen?(path: string): string;
  /** This process's environment as it was inherited. */
  environment(): Environment;
  directory(): string;
  /** How many programs this machine can run at once. */
  processors(): number;
  /** The zone that a process gets when `TZ` isn't set, such as `Europe/Paris`. */
  systemTimeZone(): string;
  /** Tells, once, that connections have used up this process's descriptors. The returned function stops that. */
  whenOutOfDescriptors(listener: () => void): () => void;
  /** Rejects with a `CodeInstancesError` (code `start`) that names the cause. No callback runs before it resolves. */
  start(options: ProgramOptions): Promise<Program>;
}

/** How a caller reaches a program that is running. */
export interface ProgramControl {
  /** `deliver` is false for a signal that the program has had already, from its terminal. */
  signal(name: string, deliver?: boolean): void;
}
