import type { Shim, ValueSettings } from "../types.d.ts";

export type Value = number | string;

/** As in run-length encoding: a value, or a value and how many times in a row it came. */
export type Run = Value | [value: Value, count: number];

/** A sort of value, and where it really comes from. */
export interface Source<T extends Value = Value> {
  /** Part of the key. */
  readonly name: string;
  /** As a note calls it. */
  readonly kind: "clock" | "duration" | "random" | "uuid" | "entropy" | "tempfile" | "process";
  /** Clocks with the same timeline show the same time. */
  readonly timeline?: string;
  /** Its values are nanoseconds, as text. Other clocks count milliseconds. */
  readonly inNanoseconds?: boolean;
  real(): T;
}

export type Read = <T extends Value>(source: Source<T>) => T;

/** What the hooks call. */
export interface Values {
  readonly read: Read;
  /** For a name that is made later. The result takes the real name, and gives the recorded one if `adopt` takes that. */
  reserve(source: string): ((real: string, adopt: (recorded: string) => boolean) => string) | undefined;
  noteEntropy(): void;
}

/** The values of one process, request, job or test. */
export interface KeptValues extends Values {
  /** The keeper is made on first use. */
  keeper(): InstanceType<typeof import("./keeper.cjs").Keeper>;
  /** The CODEINSTANCES_PARENT for a child that is being started. */
  nameChild(): string | undefined;
  /** Writes the values that have only been gathered so far. */
  flush(): void;
}

export interface Owners {
  /** The recorded values are the first release's, whose keys knew of no worker loops. */
  readonly isFirstRelease: boolean;
  /** By file: "user", "runtime", "transparent", or a library's file with a leading slash. */
  readonly known: Map<string, string>;
  ownerOf(file: string): string;
}

export interface SourceFile {
  readonly isInstalled: boolean;
  readonly isBundle: boolean;
  /** Its package's name, if it has one. */
  readonly package: string;
  /** A hash of its text, if that can be read. */
  readonly text: string;
  /** Its path from its package's name on, with a leading slash. */
  readonly asLibrary: string;
}

export interface Frame {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly name: string;
  readonly isAsync: boolean;
}

export interface CallChain {
  /** Tells apart tasks that run the same lines side by side: their positions in `Promise.all` and the like, as `/2/0`. */
  readonly lane: string;
  /** The library's file and function, if a library made the read. */
  readonly library: string;
  /** The nearest two in the user's own code. */
  readonly frames: readonly Frame[];
  /** Present if the read is made in a worker loop. */
  readonly worker?: Worker;
}

/** A loop that takes its jobs from a list that it may share with others. */
export interface WorkerLoop {
  readonly first: number;
  readonly last: number;
  /** Its function is given to `map`. */
  readonly isMapped: boolean;
}

/** A lane, cut at the position of a worker among its peers. */
export interface Worker {
  readonly loop: WorkerLoop;
  readonly outerLane: string;
  /** Empty unless the worker is awaited together with its peers. */
  readonly index: string;
  readonly innerLane: string;
}

/** A line of source, or a statement of a very long line. */
export interface Fragment {
  readonly text: string;
  readonly hash: string;
}

/** A frame as the log keeps it: with hashes in place of its text, which may hold a secret. */
export interface KeptFrame {
  readonly file: string;
  readonly hash: string;
  readonly words: string;
  readonly isAsync: boolean;
}

/** Where in the code a read is made. Values are filed under a key, which is a place and a lane. */
export interface KeptPlace {
  readonly source: string;
  readonly library: string;
  readonly caller: string;
  readonly frames: readonly KeptFrame[];
}

export interface Place {
  readonly id: string;
  readonly kept: KeptPlace;
  readonly frames: readonly Frame[];
}

/** Values of one key. `shortcut` marks the reads that followed the key's last one and whose stack wasn't looked at. */
export type Entry = [place: string, lane: string, runs: Run[], shortcut?: 1];

/** A line of the log, after its `process`. */
export interface Batch {
  places?: Record<string, KeptPlace>;
  /** The hashes of a file's fragments, by its base name. Only for files with a hot loop. */
  files?: Record<string, string>;
  values: Entry[];
}

export interface Identity {
  /** What its values are logged under, and its children descend from. */
  readonly id: string;
  /** Whose recorded values it gets. */
  readonly recordedId?: string;
  readonly isApproximate?: boolean;
}

/** A process, or a worker, whose values are kept. */
export interface Process extends Identity {
  readonly mode: Shim["settings"]["mode"];
  /** The run's private folder. */
  readonly folder: string;
  readonly settings: ValueSettings;
  /** Writes one line of the log. */
  append(line: object): void;
}

declare global {
  const Temporal: {
    readonly Now: { instant(): { readonly epochNanoseconds: bigint }; timeZoneId(): string };
    readonly Instant: new (nanoseconds: bigint) => { toZonedDateTimeISO(zone: unknown): Record<string, () => unknown> };
  };
}
