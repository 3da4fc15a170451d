import type { Ending, Origin, UnrecordedEvent } from "./events.ts";
import type { Divergence } from "./report.ts";

/** Why, and from where, a run is missing from its file. */
export interface Loss {
  readonly cause: string;
  /** Milliseconds into the run. */
  readonly time: number;
  /** The first call that may not be whole in the file. */
  readonly fromCall: number;
}

/** What a session wrote to its instance. */
export interface KeptCalls {
  /** Undefined if part of the run could not be kept. */
  readonly id: string | undefined;
  readonly loss: Loss | undefined;
  /** Where the file that had the output's name is now. */
  readonly movedAside: string | undefined;
  /** Where this run's file is, if another run took the output's name meanwhile. */
  readonly movedTo: string | undefined;
  readonly calls: number;
  /** The connections that went through without being kept. */
  readonly unrecorded: readonly Pick<UnrecordedEvent, "endpoint" | "reason">[];
  /** Milliseconds. */
  readonly duration: number;
}

export interface KeptRun extends KeptCalls {
  readonly ending: Ending;
  readonly timedOut: boolean;
  /** Whether the program ran under the gate. If not, a connection that went round the proxy can't have been seen. */
  readonly gated?: boolean;
  readonly notGatedBecause?: string | undefined;
}

export interface ForkedRun extends KeptRun, ForkOutcome {}

export interface ForkOutcome {
  /** Whether the run came to the fork point. */
  readonly reached: boolean;
  /** How many calls each source answered. */
  readonly answered: Readonly<Record<Origin["source"], number>>;
  /** Where the program left the recording and couldn't go live, or was given the nearest answer under `loose`. */
  readonly divergences: readonly Divergence[];
  /** The calls that weren't sent, for want of a credential or since they would have done harm, each as a sentence. */
  readonly withheld: readonly string[];
  /** What each database that the fork went live on lacks, since those writes were only replayed. */
  readonly lacking: readonly string[];
  /** What was let pass in the replayed calls: by a known agent's rules, and inside tool results. */
  readonly notes: readonly string[];
}

/** The file of one request or job. */
export interface KeptScopeRun {
  readonly file: string;
  /** Undefined if it never ended, and so is unfinished. So is `ending`. */
  readonly id: string | undefined;
  readonly ending: Ending | undefined;
  /** It had a status of 500 or more, or an exception, or never ended. */
  readonly failed: boolean;
}

export interface ScopeCounts {
  /** How many requests and jobs the program began. */
  readonly begun: number;
  /** How many of them got a file. */
  readonly kept: number;
  /** How many of those had failed. */
  readonly failed: number;
  /** How many should have been kept, but couldn't be written. */
  readonly lost: number;
}

/** How a program went whose requests and jobs were kept apart. */
export interface SplitRun
  extends ScopeCounts,
    Pick<KeptRun, "ending" | "timedOut" | "duration" | "gated" | "notGatedBecause"> {
  /** How many files made room for newer ones, those of earlier recordings included. */
  readonly removed: number;
}
